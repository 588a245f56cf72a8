import { Alarms } from './alarms.ts';
import { Announcer } from './announcer.ts';
import { AUDIT_FILE, AUDIT_SCHEMA, type AuditTables } from './audit/schema.ts';
import { AuditTrail } from './audit/trail.ts';
import { COMPILER } from './compile.ts';
import { type Location, openDatabase } from './database.ts';
import { Deliveries } from './deliveries.ts';
import { lockDirectory } from './directory-lock.ts';
import { Disk } from './disk.ts';
import { servicesWithEnded } from './endings.ts';
import { partsInCommon } from './job-store.ts';
import { newKey } from './keys.ts';
import { excludeOtherServers, formatOf, migrate } from './migrate.ts';
import { Revisions } from './revisions.ts';
import { type Database, STATE_FILE, STATE_SCHEMA, type Tables } from './schema.ts';
import { insertService } from './services.ts';
import { Sessions } from './sessions.ts';
import { refuseUnfinished } from './unfinished-restore.ts';
import { Webhooks } from './webhooks.ts';

export type Store = Awaited<ReturnType<typeof openStore>>;

/** Opens a server's data, creating or migrating it as needed. `secretKey` is 32 bytes. */
export async function openStore(location: Location, secretKey: Uint8Array) {
  const openedAt = Date.now();
  const unlock = 'directory' in location ? lockDirectory(location.directory) : () => {};
  const db = openDatabase<Tables>(location, STATE_FILE, { forMainThread: true });
  const announcer = new Announcer(db);
  const disk = new Disk(db, location);
  try {
    await migrateAll(db, location);
    await seed(db);
    await recompileAll(db, location, announcer);
    await disk.fillReserve();
  } catch (error) {
    await db.destroy();
    unlock();
    throw error;
  }
  const audit = new AuditTrail(location);
  announcer.listen(location);
  const common = partsInCommon(db, announcer, secretKey);
  return {
    ...common,
    location,
    openedAt,
    announcer,
    disk,
    audit,
    alarms: new Alarms(db),
    deliveries: new Deliveries(db),
    webhooks: new Webhooks(db, secretKey),
    servicesWithEnded: (now: number) => servicesWithEnded(db, now),
    /** Without policies, groups and roles, whose number callers choose. Jobs read those. */
    revocationsAndModes: new Revisions(db, location, announcer, ['revocation', 'mode']),
    sessions: new Sessions(db),
    async close(): Promise<void> {
      await Promise.all([announcer.close(), common.agents.close(), audit.close()]);
      await db.destroy();
      unlock();
    },
  };
}

/** After an upgrade or a restore. Each service's contents are let go before the next is read. */
async function recompileAll(db: Database, location: Location, announcer: Announcer) {
  const stale = await db
    .selectFrom('services')
    .select('id')
    .where('compiler', '<>', COMPILER)
    .execute();
  for (const { id } of stale) await new Revisions(db, location, announcer).recompile(id);
}

/** Changes nothing unless this build can read both parts. */
async function migrateAll(state: Database, location: Location): Promise<void> {
  await refuseUnfinished(state);
  await formatOf(state, STATE_SCHEMA);
  const audit = openDatabase<AuditTables>(location, AUDIT_FILE);
  try {
    await audit.transaction().execute((transaction) => migrate(transaction, AUDIT_SCHEMA));
    await state.transaction().execute((transaction) => migrate(transaction, STATE_SCHEMA));
  } finally {
    await audit.destroy();
  }
}

/** Gives a new database its keys and its first service. */
async function seed(db: Database): Promise<void> {
  await db.transaction().execute(async (transaction) => {
    await excludeOtherServers(transaction);
    if (await transaction.selectFrom('keys').select('purpose').executeTakeFirst()) return;
    await refuseUnfinished(transaction);
    await transaction
      .insertInto('keys')
      .values([newKey('root'), newKey('signing')])
      .execute();
    await insertService(transaction, 'pulsar', 'pulsar');
  });
}
