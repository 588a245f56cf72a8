import type { AgentReport } from '../../store/agents.ts';
import { DAY, MINUTE } from '../../store/audit/schema.ts';
import type { ServiceRow } from '../../store/services.ts';
import type { Store } from '../../store/store.ts';
import { PartWriter } from './parts.ts';
import { type Signer, signerSource } from './signer.ts';
import { Snapshot } from './snapshot.ts';

interface Stamps {
  issuedAt: number;
  certifiedAt: number;
}

/** A service's latest snapshot, and the writer that knows its parts. */
interface Edition {
  issuedAt: number;
  snapshot: Promise<Snapshot>;
  writer: PartWriter;
}

/**
 * Whether a server could have given out the stamps that an agent reports. Following any others
 * would let one agent token, or one wrong clock, push a service's stamps beyond all later ones.
 */
export function isCredible(held: Stamps, service: ServiceRow): boolean {
  return Math.max(held.issuedAt, held.certifiedAt) <= Math.max(service.issuedAt, Date.now() + DAY);
}

/** Compiles and signs each service's snapshot, once however many agents ask for it. */
export class Publisher {
  readonly #store: Store;
  readonly #signer: () => Promise<Signer>;
  readonly #latest = new Map<string, Edition>();
  #rotation = { at: 0, done: Promise.resolve() };

  constructor(store: Store) {
    this.#store = store;
    this.#signer = signerSource(store.keys);
  }

  /** The snapshot of a service as its row was read, or a later one. */
  async snapshot(row: ServiceRow): Promise<Snapshot> {
    // A row older than the last snapshot was read before a change, or the database has gone back.
    const isOlder = row.issuedAt < (this.#latest.get(row.id)?.issuedAt ?? 0);
    const service = (isOlder && (await this.#store.services.find('id', row.id))) || row;
    const known = this.#latest.get(service.id);
    if (known?.issuedAt === service.issuedAt) return known.snapshot;
    const writer = known?.writer ?? new PartWriter();
    const snapshot = this.#build(service, writer);
    this.#latest.set(service.id, { issuedAt: service.issuedAt, snapshot, writer });
    snapshot.catch(() => this.#latest.delete(service.id));
    return snapshot;
  }

  /**
   * The snapshot for an agent. If the agent holds a newer one, as after a restore, the server gets
   * ahead of it first, with a new key if need be: the backup's may have been retired for a reason.
   */
  async snapshotFor(
    service: ServiceRow,
    { instance, snapshot: held }: AgentReport,
  ): Promise<Snapshot> {
    const own = await this.snapshot(service);
    if (!held || !isCredible(held, service)) return own;
    if (held.issuedAt <= own.issuedAt && held.certifiedAt <= own.certifiedAt) return own;
    if (held.certifiedAt > own.certifiedAt) await this.#rotateFor(instance, held.certifiedAt);
    if (held.issuedAt > own.issuedAt) await this.#store.services.reissue(service.id, held.issuedAt);
    return this.snapshot((await this.#store.services.find('id', service.id)) ?? service);
  }

  async keyStatus(): Promise<{ fingerprint: string; certifiedAt: number }> {
    const { fingerprint, certifiedAt } = await this.#signer();
    return { fingerprint, certifiedAt };
  }

  /** One rotation serves all the agents of a restored server, so none may force one after another. */
  async #rotateFor(instance: string, certifiedAt: number): Promise<void> {
    if (Date.now() - this.#rotation.at < MINUTE) return this.#rotation.done;
    const done = this.#store.keys.rotate(`agent:${instance}`, certifiedAt);
    this.#rotation = { at: Date.now(), done: done.catch(() => {}) };
    return done;
  }

  async #build(service: ServiceRow, writer: PartWriter): Promise<Snapshot> {
    const signer = await this.#signer();
    const { state } = await this.#store.revisions.contents(service);
    return Snapshot.of(service, writer.write(state), signer);
  }
}
