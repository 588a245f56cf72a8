import { describeAssignment, Refusal, type RoleAssignment } from '../changes/index.ts';
import { record } from './journal.ts';
import { excludeOtherServers } from './migrate.ts';
import type { Database, Tables } from './schema.ts';
import { hashOf, newSecret, tokenRow } from './secrets.ts';

export const API_TOKEN_PREFIX = 'bgt_';

const ADMIN = 'admin';

export type ApiTokenRow = Omit<Tables['apiTokens'], 'hash' | 'standing'> & RoleAssignment;

export interface NewApiToken extends RoleAssignment {
  name: string;
  expiresAt?: number;
}

/** The tokens with which people and programs call the API. */
export class ApiTokens {
  readonly #db: Database;

  constructor(db: Database) {
    this.#db = db;
  }

  async list(): Promise<ApiTokenRow[]> {
    const rows = await this.#db.selectFrom('apiTokens').selectAll().orderBy('createdAt').execute();
    return rows.map(fromRow);
  }

  /** The token with this text or id, unless it is revoked or has expired. */
  async findUsable(by: { token: string } | { id: string }): Promise<ApiTokenRow | undefined> {
    const row = await usable(this.#db)
      .where((eb) => eb.and('id' in by ? by : { hash: hashOf(by.token) }))
      .executeTakeFirst();
    return row && fromRow(row);
  }

  issue(wanted: NewApiToken, actor: string): Promise<ApiTokenRow & { token: string }> {
    return this.#exclusively(async (transaction) => {
      if (await usable(transaction).where('name', '=', wanted.name).executeTakeFirst()) {
        throw new Refusal('conflict', `there is already an API token \`${wanted.name}\``, {
          hint: 'the record of changes names tokens, so choose another name or revoke that one',
        });
      }
      return insert(transaction, wanted, actor);
    });
  }

  /**
   * Issues the admin token on a server that never had a token or, with `reset`, replaces it.
   * `keep` has it before it is committed, so there is never an admin token that nobody holds.
   */
  issueAdmin(reset: boolean, keep: (token: string) => Promise<void>): Promise<boolean> {
    return this.#exclusively(async (transaction) => {
      const any = await transaction.selectFrom('apiTokens').select('id').executeTakeFirst();
      if (any && !reset) return false;
      await transaction
        .updateTable('apiTokens')
        .set({ revokedAt: Date.now() })
        .where('name', '=', ADMIN)
        .where('revokedAt', 'is', null)
        .execute();
      const { token } = await insert(transaction, { name: ADMIN, role: 'administrator' }, 'server');
      await keep(token);
      return true;
    });
  }

  revoke(idOrName: string, actor: string): Promise<ApiTokenRow> {
    return this.#exclusively(async (transaction) => {
      const all = (await usable(transaction).execute()).map(fromRow);
      const token =
        all.find(({ id }) => id === idOrName) ?? all.find(({ name }) => name === idOrName);
      if (!token) throw new Refusal('not-found', `there is no API token \`${idOrName}\` in use`);
      const administrators = all.filter(({ role }) => role === 'administrator');
      if (administrators.length === 1 && administrators[0] === token) {
        throw new Refusal('conflict', `\`${token.name}\` is the last administrator's token`, {
          hint: 'create another first',
        });
      }
      const revokedAt = Date.now();
      await transaction
        .updateTable('apiTokens')
        .set({ revokedAt })
        .where('id', '=', token.id)
        .execute();
      const detail = `${token.name} (${token.id})`;
      await record(transaction, { actor, action: 'api-token.revoke', detail });
      return { ...token, revokedAt };
    });
  }

  #exclusively<T>(work: (transaction: Database) => Promise<T>): Promise<T> {
    return this.#db.transaction().execute(async (transaction) => {
      await excludeOtherServers(transaction);
      return work(transaction);
    });
  }
}

function usable(db: Database) {
  return db
    .selectFrom('apiTokens')
    .selectAll()
    .where('revokedAt', 'is', null)
    .where((eb) => eb('expiresAt', 'is', null).or('expiresAt', '>', Date.now()));
}

async function insert(transaction: Database, wanted: NewApiToken, actor: string) {
  const { name, expiresAt = null, ...standing } = wanted;
  const token = API_TOKEN_PREFIX + newSecret();
  const row = { ...tokenRow(token, name, actor), expiresAt, standing: JSON.stringify(standing) };
  await transaction.insertInto('apiTokens').values(row).execute();
  const detail = `${name} (${row.id}) as ${describeAssignment(standing)}`;
  await record(transaction, { actor, action: 'api-token.create', detail });
  return { ...fromRow(row), token };
}

function fromRow({ hash: _, standing, ...row }: Tables['apiTokens']): ApiTokenRow {
  return { ...row, ...(JSON.parse(standing) as RoleAssignment) };
}
