import { sql } from 'kysely';
import { isPostgres } from '../database.ts';
import { MINUTES_KEPT } from './roll-up.ts';
import { type AuditDatabase, DAY, MINUTE, partitionOf, takeTurn } from './schema.ts';

const EVENTS_PER_STEP = 10_000;

/** Removes the days that ended before `oldest`, in steps short enough to let intake go on. */
export async function prune(db: AuditDatabase, { oldest }: { oldest: number }): Promise<void> {
  const firstDay = Math.floor(oldest / DAY);
  const step = <T>(work: (transaction: AuditDatabase) => Promise<T>) =>
    db.transaction().execute(async (transaction) => {
      await takeTurn(transaction);
      return work(transaction);
    });

  while (await step((transaction) => pruneOldestDay(transaction, firstDay))) {
    await new Promise(setImmediate);
  }
  await step(async (transaction) => {
    const cutOff = firstDay * DAY;
    await transaction.deleteFrom('slices').where('latest', '<', cutOff).execute();
    await transaction.deleteFrom('uses').where('lastTime', '<', cutOff).execute();
    await transaction.deleteFrom('sightings').where('lastTime', '<', cutOff).execute();
    await transaction.deleteFrom('streams').where('seenAt', '<', cutOff).execute();
    for (const table of ['tallies', 'refusals'] as const) {
      await transaction
        .deleteFrom(table)
        .where((eb) =>
          eb('start', '<', cutOff).or(
            eb('span', '=', MINUTE).and('start', '<', Date.now() - MINUTES_KEPT),
          ),
        )
        .execute();
    }
  });
}

/** Says whether there was anything to remove. */
async function pruneOldestDay(transaction: AuditDatabase, firstDay: number): Promise<boolean> {
  const old = transaction.selectFrom('days').select('day').where('day', '<', firstDay);
  const day = (await old.orderBy('day').limit(1).executeTakeFirst())?.day;
  if (day === undefined) return false;
  if (isPostgres(transaction)) {
    // Intake queues behind this lock, so give up until next time if a backup holds the table.
    await sql`set local lock_timeout = '2s'`.execute(transaction);
    await sql`drop table ${partitionOf(day)}`.execute(transaction);
  } else {
    const some = transaction.selectFrom('events').select('id').where('day', '=', day);
    const { numDeletedRows } = await transaction
      .deleteFrom('events')
      .where('id', 'in', some.limit(EVENTS_PER_STEP))
      .executeTakeFirstOrThrow();
    if (numDeletedRows > 0n) return true;
  }
  await transaction.deleteFrom('days').where('day', '=', day).execute();
  return true;
}
