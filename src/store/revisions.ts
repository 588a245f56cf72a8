import { randomUUID } from 'node:crypto';
import { Contents, type Item, type Plan, Refusal } from '../changes/index.ts';
import type { Announcer } from './announcer.ts';
import { noteApply } from './applies.ts';
import type { Database } from './schema.ts';
import type { ServiceRow } from './services.ts';
import { type Authorship, writeRevision } from './write-revision.ts';

/** Contents, and the id of their revision. */
interface Known {
  contents: Contents;
  id: string;
}

export function parseItem(json: string | null): Item | null {
  if (json === null) return null;
  const item: Item = JSON.parse(json);
  // Format 1 had one source at most. History is never rewritten, so this is its migration.
  item.sources ??= item.source === null ? [] : [item.source];
  item.byHand ??= item.source === null;
  return item;
}

/**
 * Reads and changes what services hold. A revision is stored as its changes, and each service's
 * latest contents stay in memory, so the cost of a write does not grow with what it leaves alone.
 */
export class Revisions {
  readonly #db: Database;
  readonly #announcer: Announcer;
  readonly #latest = new Map<string, Known>();

  constructor(db: Database, announcer: Announcer) {
    this.#db = db;
    this.#announcer = announcer;
  }

  /** A service's contents at a revision: by default the one it had when its row was read. */
  async contents(service: ServiceRow, revision = service.revision): Promise<Contents> {
    if (revision > service.revision) {
      throw new Refusal('not-found', `there is no revision \`${revision}\``, {
        hint: `the latest is ${service.revision}`,
      });
    }
    const latest = await this.#catchUp(this.#db, service);
    if (latest.revision === revision) return latest;
    const undone = await this.#db
      .selectFrom('changes')
      .select(['kind', 'name', 'before'])
      .where('serviceId', '=', service.id)
      .where('revision', '>', revision)
      .where('revision', '<=', latest.revision)
      .orderBy('revision', 'desc')
      .execute();
    return latest.with(
      revision,
      undone.map((row) => ({ ...row, after: parseItem(row.before) })),
    );
  }

  /**
   * Makes one atomic revision, unless the plan changes nothing. `planOn` gets the latest contents,
   * and nobody writes meanwhile.
   */
  async commit(
    serviceId: string,
    by: Authorship,
    planOn: (current: Contents) => Plan,
  ): Promise<Plan> {
    const id = randomUUID();
    const plan = await this.#announcer.transaction(async (transaction, announce) => {
      const service = await lock(transaction, serviceId);
      const plan = planOn(await this.#catchUp(transaction, service));
      await noteApply(transaction, serviceId, by, plan);
      if (plan.changes.length === 0) return plan;
      await writeRevision(transaction, service, { ...by, id }, plan);
      announce(serviceId);
      return plan;
    });
    if (plan.changes.length > 0) this.#remember(serviceId, { contents: plan.after, id });
    return plan;
  }

  /** A service's contents as its row was read, or later. */
  async #catchUp(db: Database, service: ServiceRow): Promise<Contents> {
    let known = this.#latest.get(service.id);
    if (known?.id === service.revisionId) return known.contents;
    if (!known || !(await isInHistory(db, service.id, known))) {
      this.#latest.delete(service.id);
      known = await load(db, service);
    } else if (known.contents.revision < service.revision) {
      known = await replay(db, known.contents, service);
    }
    this.#remember(service.id, known);
    return known.contents;
  }

  #remember(serviceId: string, fresh: Known): void {
    const known = this.#latest.get(serviceId)?.contents.revision ?? -1;
    if (known < fresh.contents.revision) this.#latest.set(serviceId, fresh);
  }
}

function gone(): Refusal {
  return new Refusal('not-found', 'the service has been deleted');
}

async function lock(transaction: Database, serviceId: string): Promise<ServiceRow> {
  return transaction
    .updateTable('services')
    .set({ type: (eb) => eb.ref('type') })
    .where('id', '=', serviceId)
    .returningAll()
    .executeTakeFirstOrThrow(gone);
}

/** False once the database has gone back, as by a failover to a replica that was behind. */
async function isInHistory(db: Database, serviceId: string, { contents, id }: Known) {
  const rows = await db
    .selectFrom('revisions')
    .select('id')
    .where((eb) => eb.and({ serviceId, revision: contents.revision, id }))
    .execute();
  return rows.length > 0;
}

async function load(db: Database, service: ServiceRow): Promise<Known> {
  const rows = await db
    .selectFrom('items')
    .select(['kind', 'name', 'item'])
    .where('serviceId', '=', service.id)
    .orderBy('kind')
    .orderBy('name')
    .execute();
  const items = rows.map((row) => ({ ...row, after: parseItem(row.item) }));
  // The items may be newer than the row that was given. Replaying those changes again is harmless.
  const later = await db
    .selectFrom('services')
    .selectAll()
    .where('id', '=', service.id)
    .executeTakeFirstOrThrow(gone);
  return replay(db, Contents.EMPTY.with(service.revision, items), later);
}

async function replay(db: Database, base: Contents, target: ServiceRow): Promise<Known> {
  const rows = await db
    .selectFrom('changes')
    .select(['revision', 'kind', 'name', 'after'])
    .where('serviceId', '=', target.id)
    .where('revision', '>', base.revision)
    .where('revision', '<=', target.revision)
    .orderBy('revision')
    .execute();
  if ((rows.at(-1)?.revision ?? base.revision) !== target.revision) throw gone();
  const changes = rows.map((row) => ({ ...row, after: parseItem(row.after) }));
  return { contents: base.with(target.revision, changes), id: target.revisionId };
}
