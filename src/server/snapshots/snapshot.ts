import { Readable } from 'node:stream';
import { createGunzip } from 'node:zlib';
import { type Edition, type Line, lineOf } from '../../store/parts.ts';
import type { ServiceRow } from '../../store/services.ts';
import type { Signer } from './signer.ts';

export const SNAPSHOT_FORMAT = 2;

/** A signed head, and the parts that it names by their digests. See docs/reference/protocol.md. */
export class Snapshot {
  readonly issuedAt: number;
  readonly certifiedAt: number;
  readonly #lines: readonly Line[];

  static async of(service: ServiceRow, { parts, ...edition }: Edition, signer: Signer) {
    const { id: serviceId, name, type } = service;
    const head = await signer.sign({
      ...{ format: SNAPSHOT_FORMAT, service: name, serviceId, type, ...edition },
      parts: parts.map((part) => part.digest),
    });
    return new Snapshot(edition.issuedAt, signer.certifiedAt, [lineOf(head), ...parts]);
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

  /** A gzip member for each line. */
  gzipped(): Buffer {
    return Buffer.concat(this.#lines.map((line) => line.gzipped));
  }

  text(): Readable {
    return Readable.from([this.gzipped()]).pipe(createGunzip({ chunkSize: 256 * 1024 }));
  }
}
