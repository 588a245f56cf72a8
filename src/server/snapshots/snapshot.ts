import type { ServiceRow } from '../../store/services.ts';
import { Line } from './line.ts';
import type { Signer } from './signer.ts';

export const SNAPSHOT_FORMAT = 1;

/** A signed head, and the parts that it names by their digests. See docs/protocol.md. */
export class Snapshot {
  readonly issuedAt: number;
  readonly certifiedAt: number;
  readonly #lines: readonly Line[];

  static async of(service: ServiceRow, parts: readonly Line[], signer: Signer): Promise<Snapshot> {
    const { id: serviceId, name, type, revision, issuedAt } = service;
    const head = await signer.sign({
      ...{ format: SNAPSHOT_FORMAT, service: name, serviceId, type, revision, issuedAt },
      parts: parts.map((part) => part.digest),
    });
    return new Snapshot(issuedAt, signer.certifiedAt, [new Line(head), ...parts]);
  }

  private constructor(issuedAt: number, certifiedAt: number, lines: readonly Line[]) {
    this.issuedAt = issuedAt;
    this.certifiedAt = certifiedAt;
    this.#lines = lines;
  }

  /** The snapshot without the parts that an agent holds already. */
  without(digests: readonly string[]): Snapshot {
    const held = new Set(digests);
    const lines = this.#lines.filter((line) => !held.has(line.digest));
    return new Snapshot(this.issuedAt, this.certifiedAt, lines);
  }

  bytes(): Buffer {
    return Buffer.concat(this.#lines.map((line) => line.bytes));
  }

  /** A gzip member for each line. */
  async gzipped(): Promise<Buffer> {
    return Buffer.concat(await Promise.all(this.#lines.map((line) => line.gzipped())));
  }
}
