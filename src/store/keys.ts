import { generateKeyPairSync } from 'node:crypto';
import type { Announcer } from './announcer.ts';
import { record } from './journal.ts';
import type { Database, Tables } from './schema.ts';
import { nextIssuedAt } from './services.ts';

export type KeyRow = Tables['keys'];

export function newKey(purpose: KeyRow['purpose'], createdAt = Date.now()): KeyRow {
  const { privateKey } = generateKeyPairSync('ed25519', {
    privateKeyEncoding: { type: 'pkcs8', format: 'pem' },
    publicKeyEncoding: { type: 'spki', format: 'pem' },
  });
  return { purpose, privateKey, createdAt };
}

/** The root key that agents pin, and the signing key that it certifies. */
export class Keys {
  readonly #db: Database;
  readonly #announcer: Announcer;

  constructor(db: Database, announcer: Announcer) {
    this.#db = db;
    this.#announcer = announcer;
  }

  get(purpose: KeyRow['purpose']): Promise<KeyRow> {
    return this.#db
      .selectFrom('keys')
      .selectAll()
      .where('purpose', '=', purpose)
      .executeTakeFirstOrThrow();
  }

  /**
   * Replaces the signing key, and has every snapshot issued anew. With `olderThan`, it does so
   * only if the key is older than that, so that many agents asking at once cause one rotation.
   */
  async rotate(actor: string, olderThan?: number): Promise<void> {
    await this.#announcer.transaction(async (transaction, announce) => {
      const services = await transaction
        .updateTable('services')
        .set({ issuedAt: nextIssuedAt() })
        .returning('id')
        .execute();
      for (const { id } of services) announce(id);
      const signing = transaction.selectFrom('keys').where('purpose', '=', 'signing');
      const { createdAt } = await signing.select('createdAt').executeTakeFirstOrThrow();
      if (olderThan !== undefined && createdAt >= olderThan) return;
      await transaction
        .updateTable('keys')
        .set(newKey('signing', Math.max(Date.now(), (olderThan ?? createdAt) + 1)))
        .where('purpose', '=', 'signing')
        .execute();
      await record(transaction, { actor, action: 'key.rotate', detail: 'new signing key' });
    });
  }
}
