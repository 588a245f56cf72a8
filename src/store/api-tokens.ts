import { describeAssignment, Refusal, type RoleAssignment } from '../changes/index.ts';
import { aboutToken, record } from './journal.ts';
import { excludeOtherServers } from './migrate.ts';
import type { Database, Tables } from './schema.ts';
import { hashOf, newSecret, tokenRow } from './secrets.ts';
import { endSessionsOf } from './sessions.ts';

export const API_TOKEN_PREFIX = 'bgt_';

const ADMIN = 'admin';

export type ApiTokenRow = Omit<Tables['apiTokens'], 'hash' | 'standing'> & RoleAssignment;

export interface NewApiToken extends RoleAssignment {
  name: string;
  expiresAt?: number;
}

export type IssuedApiToken = ApiTokenRow & { token: string };

export function newApiSecret(): string {
  return API_TOKEN_PREFIX + newSecret();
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

  issue(wanted: NewApiToken, actor: string): Promise<IssuedApiToken> {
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
   * Makes this the admin token on a server that never had a token or, with `reset`, on any server.
   * `keep` runs before that is committed, so there is never an admin token that nobody holds.
   */
  issueAdmin(token: string, reset: boolean, keep?: () => Promise<void>): Promise<boolean> {
    return this.#exclusively(async (transaction) => {
      const tokens = transaction.selectFrom('apiTokens').select(['name', 'revokedAt']);
      if (!reset && (await tokens.executeTakeFirst())) return false;
      const known = await tokens.where('hash', '=', hashOf(token)).executeTakeFirst();
      // Another server on this database was first.
      if (known?.name === ADMIN && known.revokedAt === null) return false;
      if (known) throw new Refusal('invalid', 'the new admin token has been in use before');
      // After a restore, `admin.token` holds one that the server issued under another name.
      const earlier = usable(transaction).where((eb) =>
        eb('name', '=', ADMIN).or('createdBy', '=', 'server'),
      );
      for (const row of await earlier.execute()) await markRevoked(transaction, row, 'server');
      await insert(transaction, { name: ADMIN, role: 'administrator' }, 'server', token);
      await keep?.();
      return true;
    });
  }

  revoke(idOrName: string, actor: string): Promise<ApiTokenRow> {
    return this.#exclusively(async (transaction) => {
      const all = (await usable(transaction).execute()).map(fromRow);
      const token = pick(all, idOrName);
      const administrators = all.filter(({ role }) => role === 'administrator');
      if (administrators.length === 1 && administrators[0] === token) {
        throw new Refusal('conflict', `\`${token.name}\` is the last administrator's token`, {
          hint: 'create another first',
        });
      }
      return { ...token, revokedAt: await markRevoked(transaction, token, actor) };
    });
  }

  /**
   * Replaces the secret of one usable token or, without `idOrName`, of all, and ends their sessions.
   * Each gets the secret that `secretFor` gives it.
   */
  rotate(
    idOrName: string | undefined,
    secretFor: (token: ApiTokenRow) => string,
    actor: string,
  ): Promise<IssuedApiToken[]> {
    return this.#exclusively(async (transaction) => {
      const all = (await usable(transaction).orderBy('createdAt').execute()).map(fromRow);
      const chosen = idOrName === undefined ? all : [pick(all, idOrName)];
      const issued = chosen.map((row) => ({ ...row, token: secretFor(row) }));
      for (const { id, token } of issued) {
        const hash = hashOf(token);
        const holders = transaction.selectFrom('apiTokens').select('id').where('hash', '=', hash);
        if (await holders.executeTakeFirst()) {
          throw new Refusal('invalid', 'the new secret is one that a token has already');
        }
        await transaction.updateTable('apiTokens').set({ hash }).where('id', '=', id).execute();
        await endSessionsOf(transaction, id);
      }
      for (const { id, name } of issued) {
        await record(transaction, {
          actor,
          action: 'api-token.rotate',
          ...aboutToken({ id, name }),
        });
      }
      return issued;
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

function pick(tokens: readonly ApiTokenRow[], idOrName: string): ApiTokenRow {
  const token =
    tokens.find(({ id }) => id === idOrName) ?? tokens.find(({ name }) => name === idOrName);
  if (!token) throw new Refusal('not-found', `there is no API token \`${idOrName}\` in use`);
  return token;
}

async function insert(
  transaction: Database,
  wanted: NewApiToken,
  actor: string,
  token = newApiSecret(),
) {
  const { name, expiresAt = null, ...standing } = wanted;
  const row = { ...tokenRow(token, name, actor), expiresAt, standing: JSON.stringify(standing) };
  await transaction.insertInto('apiTokens').values(row).execute();
  const about = aboutToken(row, ` as ${describeAssignment(standing)}`);
  await record(transaction, { actor, action: 'api-token.create', ...about });
  return { ...fromRow(row), token };
}

async function markRevoked(
  transaction: Database,
  token: Pick<ApiTokenRow, 'id' | 'name'>,
  actor: string,
) {
  const revokedAt = Date.now();
  await transaction
    .updateTable('apiTokens')
    .set({ revokedAt })
    .where('id', '=', token.id)
    .execute();
  await record(transaction, { actor, action: 'api-token.revoke', ...aboutToken(token) });
  return revokedAt;
}

function fromRow({ hash: _, standing, ...row }: Tables['apiTokens']): ApiTokenRow {
  return { ...row, ...(JSON.parse(standing) as RoleAssignment) };
}
