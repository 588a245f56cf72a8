import type { Kysely } from 'kysely';
import * as z from 'zod';
import { Refusal } from '../changes/index.ts';
import { comesOfFullDisk } from './audit/disk.ts';
import {
  AUDIT_FILE,
  AUDIT_SCHEMA,
  type AuditDatabase,
  type AuditTables,
  openDays,
} from './audit/schema.ts';
import { type AnyDatabase, AUDIT_TABLES, BACKUP_FORMAT, type Row, STATE_TABLES } from './backup.ts';
import { insertAll, isPostgres, type Location, openDatabase } from './database.ts';
import { lockDirectory } from './directory-lock.ts';
import { record } from './journal.ts';
import { excludeOtherServers, formatOf, migrate, type Schema, tooNew } from './migrate.ts';
import { type Database, STATE_FILE, STATE_SCHEMA, type Tables } from './schema.ts';
import { nextIssuedAt } from './services.ts';
import {
  findUnfinished,
  markUnfinished,
  removeSignedTrail,
  signTrail,
  unmarkUnfinished,
} from './unfinished-restore.ts';

export interface Restored {
  services: { name: string; revision: number }[];
  events: number;
  /** The location had an audit trail, which was kept in place of the backup's. */
  keptEvents: boolean;
}

const BATCH_ROWS = 1000;
const BATCH_BYTES = 4 * 2 ** 20;

const lineSchema = z.union([
  z.int(),
  z.tuple([
    z.enum([...Object.keys(STATE_TABLES), ...Object.keys(AUDIT_TABLES)]),
    z.custom<Row>((row) => row instanceof Object),
  ]),
]);

const headerSchema = z.object({
  format: z.literal(BACKUP_FORMAT),
  state: z.int().min(1),
  audit: z.int().min(1),
});

interface Plan {
  id: number;
  formats: Record<Schema['part'], number>;
  keptEvents: boolean;
}

/**
 * Loads a backup of this or an earlier version into a location that no server has used. If it is
 * killed or fails midway, no server starts there until it has been run again.
 */
export async function restore(
  location: Location,
  lines: AsyncGenerator<string>,
): Promise<Restored> {
  const unlock = 'directory' in location ? lockDirectory(location.directory) : () => {};
  try {
    return await using<Tables, Restored>(location, STATE_FILE, async (state) => {
      const { id, isRepeat } = await claim(state);
      if (isRepeat && 'directory' in location) await removeSignedTrail(location.directory, id);
      return using<AuditTables, Restored>(location, AUDIT_FILE, async (audit) => {
        const plan = await firstLook(state, audit, lines).catch(async (error) => {
          if (!isRepeat) await unmarkUnfinished(state);
          throw error;
        });
        return inBoth(state, audit, (one, other) => load(one, other, { ...plan, id }, lines));
      });
    });
  } finally {
    await lines.return(undefined);
    unlock();
  }
}

async function using<Of, T>(
  location: Location,
  file: string,
  work: (db: Kysely<Of>) => Promise<T>,
): Promise<T> {
  let db: Kysely<Of> | undefined;
  try {
    db = openDatabase<Of>(location, file);
    return await work(db);
  } catch (error) {
    // Asked now, since closing the database gives the room back.
    if (!comesOfFullDisk(error, location)) throw error;
    throw new Refusal('unavailable', 'the disk is full', { hint: 'make room, and run it again' });
  } finally {
    await db?.destroy();
  }
}

function inBoth<T>(
  state: Database,
  audit: AuditDatabase,
  work: (state: Database, audit: AuditDatabase) => Promise<T>,
): Promise<T> {
  return state.transaction().execute((one) =>
    // In PostgreSQL both parts are one database, where a second transaction would wait for the first.
    isPostgres(one)
      ? work(one, one as unknown as AuditDatabase)
      : audit.transaction().execute((other) => work(one, other)),
  );
}

/** Marks an unused location as being restored, unless an earlier attempt has. */
function claim(state: Database) {
  return state.transaction().execute(async (transaction) => {
    await requireUnused(transaction);
    const earlier = await findUnfinished(transaction);
    return { id: earlier ?? (await markUnfinished(transaction)), isRepeat: earlier !== undefined };
  });
}

/** Keeps servers and other restores out until the transaction ends. */
async function requireUnused(transaction: Database): Promise<void> {
  await excludeOtherServers(transaction);
  if ((await formatOf(transaction, STATE_SCHEMA)) === 0) return;
  if (await transaction.selectFrom('keys').select('purpose').executeTakeFirst()) throw used();
}

function used(): Refusal {
  return new Refusal('conflict', "there is a server's data there already", {
    hint: 'restore into a new directory or an empty database; nothing is ever overwritten',
  });
}

/** Sees that the backup opens, and that any tables that are there can take its rows. */
async function firstLook(
  state: Database,
  audit: AuditDatabase,
  lines: AsyncGenerator<string>,
): Promise<Omit<Plan, 'id'>> {
  const formats = readHeader((await lines.next()).value);
  const auditFormat = await formatOf(audit, AUDIT_SCHEMA);
  const keptEvents =
    auditFormat > 0 && (await audit.selectFrom('intake').select('lane').execute()).length > 0;
  if ((await formatOf(state, STATE_SCHEMA)) > formats.state) throw used();
  if (!keptEvents && auditFormat > formats.audit) throw used();
  return { formats, keptEvents };
}

function readHeader(line = ''): z.infer<typeof headerSchema> {
  if (!line.includes(BACKUP_FORMAT)) throw new Refusal('invalid', 'it is not a backup');
  const formats = headerSchema.parse(JSON.parse(line));
  for (const schema of [STATE_SCHEMA, AUDIT_SCHEMA]) {
    const format = formats[schema.part];
    if (format > schema.steps.length) throw tooNew('backup', schema, format);
  }
  return formats;
}

/** Builds the tables as the backup has them, fills them, and migrates them as a server would. */
async function load(
  state: Database,
  audit: AuditDatabase,
  { id, formats, keptEvents }: Plan,
  lines: AsyncIterable<string>,
): Promise<Restored> {
  await requireUnused(state);
  await migrate(state, STATE_SCHEMA, formats.state);
  await migrate(audit, AUDIT_SCHEMA, formats.audit);
  let events = 0;
  for await (const { table, rows } of batches(lines)) {
    const isAudit = Object.hasOwn(AUDIT_TABLES, table);
    if (table === 'intake' && keptEvents) await requireAsLate(audit, rows);
    if (isAudit && keptEvents) continue;
    if (table === 'events') events += rows.length;
    if (table === 'days') {
      await openDays(
        audit,
        rows.map((row) => Number(row.day)),
      );
    } else {
      await insertAll((isAudit ? audit : state) as unknown as AnyDatabase, table, rows);
    }
  }
  await migrate(audit, AUDIT_SCHEMA);
  await migrate(state, STATE_SCHEMA);
  const services = await state
    .updateTable('services')
    .set({ issuedAt: nextIssuedAt(), compiler: '' })
    .returning(['name', 'revision'])
    .execute();
  const detail = services.map(({ name, revision }) => `${name} at revision ${revision}`).join(', ');
  await record(state, { actor: 'server', action: 'backup.restore', detail });
  if (!keptEvents) await signTrail(audit, id);
  await unmarkUnfinished(state);
  return { services, events, keptEvents };
}

/** An audit trail that ends before the backup's would lose events if it were kept in its place. */
async function requireAsLate(audit: AuditDatabase, backedUp: readonly Row[]): Promise<void> {
  const { lastId } = await audit.selectFrom('intake').select('lastId').executeTakeFirstOrThrow();
  if (backedUp.every((row) => Number(row.lastId) <= lastId)) return;
  throw new Refusal('conflict', "the access events that are there end before the backup's", {
    hint: isPostgres(audit)
      ? 'restore into an empty database'
      : `use a new directory, and put \`${AUDIT_FILE}\` there only together with \`${AUDIT_FILE}-wal\``,
  });
}

async function* batches(lines: AsyncIterable<string>) {
  let batch = { table: '', rows: [] as Row[], bytes: 0 };
  let count = 0;
  let declared: number | undefined;
  for await (const line of lines) {
    const entry = lineSchema.parse(JSON.parse(line));
    if (typeof entry === 'number') {
      declared = entry;
      continue;
    }
    const [table, row] = entry;
    if (table !== batch.table || batch.rows.length === BATCH_ROWS || batch.bytes > BATCH_BYTES) {
      if (batch.rows.length > 0) yield batch;
      batch = { table, rows: [], bytes: 0 };
    }
    batch.rows.push(row);
    batch.bytes += line.length;
    count++;
  }
  if (declared !== count) throw new Refusal('invalid', 'the backup is incomplete');
  yield batch;
}
