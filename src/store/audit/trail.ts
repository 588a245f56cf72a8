import type { Logger } from 'pino';
import type { Location } from '../database.ts';
import { Keeper, type Limits } from './keeper.ts';
import { AuditThread, type Input } from './thread.ts';

/** How long new events wait to be rolled up together, unless somebody asks for the result. */
const ROLL_UP_MS = 5000;

/**
 * The access events. One thread writes them, one rolls them up and one reads them, so that neither
 * a flood of events nor a long search delays the other, or a change of policy.
 */
export class AuditTrail {
  readonly #writer: AuditThread;
  readonly #counter: AuditThread;
  readonly #reader: AuditThread;
  #keeper: Keeper | undefined;
  #nextRollUp: NodeJS.Timeout | undefined;

  constructor(location: Location) {
    this.#writer = new AuditThread(location);
    this.#counter = new AuditThread(location);
    this.#reader = new AuditThread(location);
  }

  /** Absent until `keepWithin`: the trail then has no limits. */
  get keeper(): Keeper | undefined {
    return this.#keeper;
  }

  /** Holds the trail to these limits from now on. Resolves once it has first been tidied. */
  keepWithin(limits: Limits, log: Logger): Promise<void> {
    this.#keeper?.stop();
    this.#keeper = new Keeper({ writer: this.#writer, counter: this.#counter }, limits, log);
    return this.#keeper.tidy();
  }

  ingest(batch: Pick<Input<'ingest'>, 'serviceId' | 'body' | 'clusters'>) {
    const { retention = Infinity, reserve } = this.#keeper?.limits ?? {};
    const store = () => {
      this.#rollUpSoon();
      return this.#writer.run('ingest', { ...batch, now: Date.now(), retention, reserve });
    };
    return this.#keeper?.admit(batch.body.length, store) ?? store();
  }

  /** The time to judge age by: the machine's, unless that has lately jumped ahead. */
  async earliestNow(): Promise<number> {
    return (await this.#writer.run('presentOf', Date.now())).earliest;
  }

  /** Starts the reader's thread, so that the first question does not wait for it. */
  warmUp(): Promise<void> {
    return this.#reader.run('connect', null);
  }

  search(filter: Input<'search'>) {
    return this.#reader.run('search', filter);
  }

  follow(filter: Input<'follow'>) {
    return this.#reader.run('follow', filter);
  }

  sightings(filter: Input<'sightings'>) {
    return this.#reader.run('sightings', filter);
  }

  eventWithToken(filter: Input<'eventWithToken'>) {
    return this.#reader.run('eventWithToken', filter);
  }

  async uses(filter: Input<'uses'>) {
    await this.#counter.run('rollUp', null);
    return this.#reader.run('uses', filter);
  }

  async activity(range: Input<'activity'>) {
    await this.#counter.run('rollUp', null);
    return this.#reader.run('activity', range);
  }

  async close(): Promise<void> {
    this.#keeper?.stop();
    clearTimeout(this.#nextRollUp);
    await this.#reader.close();
    await this.#counter.close();
    await this.#writer.close();
  }

  /** A failure loses nothing, and meets whoever next waits for a roll-up. */
  #rollUpSoon(): void {
    this.#nextRollUp ??= setTimeout(() => {
      this.#nextRollUp = undefined;
      this.#counter.run('rollUp', null).catch(() => {});
    }, ROLL_UP_MS).unref();
  }
}
