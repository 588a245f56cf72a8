import { type Kysely, sql } from 'kysely';
import { Refusal } from '../changes/index.ts';
import { isPostgres } from './database.ts';

/** One step of a schema's history: its statements, for PostgreSQL or for SQLite. */
export type Migration = (postgres: boolean) => string[];

/** A part of the schema. Its format is the number of its steps that a database has taken. */
export interface Schema {
  part: 'state' | 'audit';
  steps: readonly Migration[];
}

/** Makes other servers' transactions that do the same wait until this one ends. */
export async function excludeOtherServers<Tables>(transaction: Kysely<Tables>): Promise<void> {
  if (!isPostgres(transaction)) return;
  await sql`select pg_advisory_xact_lock(hashtext('beamgate'))`.execute(transaction);
}

/** The format that a database is in, 0 if it is new. One that is newer than this build is refused. */
export async function formatOf<Tables>(
  db: Kysely<Tables>,
  { part, steps }: Schema,
): Promise<number> {
  const versions = isPostgres(db)
    ? sql`select 1 where to_regclass('versions') is not null`
    : sql`select 1 from sqlite_master where name = 'versions'`;
  if ((await versions.execute(db)).rows.length === 0) return 0;
  const { rows } = await sql<{
    version: number;
  }>`select version from versions where part = ${part}`.execute(db);
  const format = rows[0]?.version ?? 0;
  if (format > steps.length) throw tooNew('database', { part, steps }, format);
  return format;
}

export function tooNew(what: string, { part, steps }: Schema, format: number): Refusal {
  return new Refusal(
    'conflict',
    `a newer Beamgate wrote the ${what}: its ${part} is in format ${format}, and this version reads up to ${steps.length}`,
    { hint: 'nothing was changed; use that version or a later one' },
  );
}

/**
 * Takes a part of the schema to a format, by default the latest. Call it in a transaction: Kysely's
 * own migrator uses none on SQLite, so a server killed there would leave half a step behind.
 */
export async function migrate<Tables>(
  transaction: Kysely<Tables>,
  schema: Schema,
  target = schema.steps.length,
): Promise<void> {
  await excludeOtherServers(transaction);
  const format = await formatOf(transaction, schema);
  if (format >= target) return;
  const statements = [
    'create table if not exists versions (part text primary key, version integer not null)',
    ...schema.steps.slice(format, target).flatMap((step) => step(isPostgres(transaction))),
  ];
  for (const statement of statements) await sql.raw(statement).execute(transaction);
  await sql`insert into versions values (${schema.part}, ${target})
    on conflict (part) do update set version = excluded.version`.execute(transaction);
}
