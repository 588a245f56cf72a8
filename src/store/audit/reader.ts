import { type Location, openDatabase } from '../database.ts';
import { activity } from './activity.ts';
import { presentOf } from './clock.ts';
import { askRollUps } from './counted.ts';
import { recentRefusals } from './recent-refusals.ts';
import { AUDIT_FILE, type AuditDatabase, type AuditTables } from './schema.ts';
import { eventWithToken, follow, search } from './search.ts';
import { sightings } from './sightings.ts';
import { uses } from './uses.ts';

type Input<Question extends (db: AuditDatabase, input: never) => unknown> = Parameters<Question>[1];

/**
 * Asks the audit trail on the caller's thread, over a connection of its own. SQLite blocks that
 * thread while it answers, so the server's main thread asks `AuditTrail` instead.
 */
export class AuditReader {
  readonly #db: AuditDatabase;
  readonly #location: Location;

  constructor(location: Location) {
    this.#db = openDatabase<AuditTables>(location, AUDIT_FILE);
    this.#location = location;
  }

  /** Every window that ends now is taken from this, since the machine's clock may have jumped. */
  present() {
    return presentOf(this.#db, Date.now());
  }

  search(filter: Input<typeof search>) {
    return search(this.#db, filter);
  }

  follow(filter: Input<typeof follow>) {
    return follow(this.#db, filter);
  }

  sightings(filter: Input<typeof sightings>) {
    return sightings(this.#db, filter);
  }

  eventWithToken(filter: Input<typeof eventWithToken>) {
    return eventWithToken(this.#db, filter);
  }

  uses(filter: Input<typeof uses>) {
    return askRollUps(this.#db, this.#location, (db, uncounted) => uses(db, filter, uncounted));
  }

  activity(range: Input<typeof activity>) {
    return askRollUps(this.#db, this.#location, (db, uncounted) => activity(db, range, uncounted));
  }

  recentRefusals(scope: Input<typeof recentRefusals>) {
    return askRollUps(this.#db, this.#location, (db, uncounted) =>
      recentRefusals(db, scope, uncounted),
    );
  }

  close(): Promise<void> {
    return this.#db.destroy();
  }
}
