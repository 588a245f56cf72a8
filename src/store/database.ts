import { CompiledQuery, Kysely, PostgresDialect, PostgresIntrospector } from 'kysely';
import pg from 'pg';
import { PATIENCE_MS, sqlite, yieldingSqlite } from './sqlite.ts';

/** Where a server keeps its data: SQLite files in a directory, or a PostgreSQL database. */
export type Location = { directory: string } | { url: string };

export type Cell = string | number | null;

const ROWS_PER_STATEMENT = 200;

/**
 * A server that hangs in a transaction must not hold its locks against the others for ever. This is
 * a statement, since PgBouncer refuses it as a start-up parameter.
 */
const LIMIT_IDLE_TRANSACTIONS = CompiledQuery.raw(
  "set idle_in_transaction_session_timeout = '2min'",
);

/** Opens the database at a location. `file` names it among SQLite's files. */
export function openDatabase<Tables>(
  location: Location,
  file: string,
  { forMainThread = false } = {},
): Kysely<Tables> {
  const openFile = forMainThread ? yieldingSqlite : sqlite;
  const dialect =
    'url' in location ? postgres(location.url, forMainThread) : openFile(location.directory, file);
  return new Kysely<Tables>({ dialect });
}

export function isPostgres<Tables>(db: Kysely<Tables>): boolean {
  return db.introspection instanceof PostgresIntrospector;
}

export function postgresOptions(url: string): pg.ClientConfig {
  return {
    connectionString: url,
    application_name: 'beamgate',
    connectionTimeoutMillis: 5000,
    keepAlive: true,
    keepAliveInitialDelayMillis: 10_000,
  };
}

function postgres(url: string, forMainThread: boolean): PostgresDialect {
  const types = new pg.TypeOverrides();
  types.setTypeParser(pg.types.builtins.INT8, Number);
  types.setTypeParser(pg.types.builtins.NUMERIC, Number);
  // A pool has one time-out for connecting and for queueing. Only the first means that it is down.
  class Client extends pg.Client {
    constructor() {
      super({ ...postgresOptions(url), types });
    }
  }
  // Behind a pooler that is full, each idle connection keeps somebody else waiting.
  const limits = { max: 8, idleTimeoutMillis: forMainThread ? 10_000 : 1000 };
  const pool = new pg.Pool({ Client, ...limits, connectionTimeoutMillis: PATIENCE_MS });
  // A lost connection fails the query that uses it. Unheard, it would also end the process.
  const ignore = () => {};
  pool.on('error', ignore).on('connect', (client) => client.on('error', ignore));
  return new PostgresDialect({
    pool,
    async onCreateConnection(connection) {
      await connection.executeQuery(LIMIT_IDLE_TRANSACTIONS);
    },
  });
}

export function* chunks<T>(all: readonly T[], size = ROWS_PER_STATEMENT): Generator<T[]> {
  for (let start = 0; start < all.length; start += size) yield all.slice(start, start + size);
}

/**
 * Inserts rows that all have the same columns. The query builder costs more for each value than
 * the database does, so this writes the statement itself.
 */
export async function insertAll<Tables>(
  db: Kysely<Tables>,
  table: keyof Tables & string,
  rows: readonly object[],
  onConflict = '',
): Promise<void> {
  const columns = Object.keys(rows[0] ?? {});
  const names = columns.map((column) => `"${column.replaceAll('"', '""')}"`).join();
  const mark = isPostgres(db) ? (index: number) => `$${index + 1}` : () => '?';
  const tuple = (row: number) =>
    `(${columns.map((_, column) => mark(row * columns.length + column))})`;
  let text = '';
  for (const chunk of chunks(rows)) {
    if (!text || chunk.length < ROWS_PER_STATEMENT) {
      text = `insert into "${table}" (${names}) values ${chunk.map((_, row) => tuple(row))} ${onConflict}`;
    }
    const values: unknown[] = [];
    for (const row of chunk) for (const name of columns) values.push(Reflect.get(row, name));
    await db.executeQuery(CompiledQuery.raw(text, values));
  }
}
