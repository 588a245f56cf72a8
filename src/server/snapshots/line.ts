import { hash } from 'node:crypto';
import { promisify } from 'node:util';
import { gzip } from 'node:zlib';

/** One line of a snapshot. It is compressed once, however many agents fetch it. */
export class Line {
  readonly bytes: Buffer;
  readonly digest: string;
  #gzipped: Promise<Buffer> | undefined;

  constructor(text: string) {
    this.bytes = Buffer.from(`${text}\n`);
    this.digest = hash('sha256', this.bytes.subarray(0, -1), 'base64url');
  }

  gzipped(): Promise<Buffer> {
    this.#gzipped ??= promisify(gzip)(this.bytes, { level: 1 });
    return this.#gzipped;
  }
}
