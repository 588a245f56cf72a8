import { sql } from 'kysely';
import { isPostgres } from '../database.ts';
import type { AuditEvent, EventFilter } from './model.ts';
import { placeOf } from './place.ts';
import {
  type AuditDatabase,
  type EventRow,
  IS_CHANGE,
  NAMES,
  PATH,
  type UseRow,
} from './schema.ts';
import { byDay, bySlices } from './stretches.ts';

/** Where a page ended. */
export type Position = Pick<AuditEvent, 'time' | 'id'>;

/** How many ids one step of following reads at most, matching or not. */
const FOLLOW_STRIDE = 100_000;

/** The indexes that lead with the day. The others lead with the slice. */
const BY_DAY = ['time', 'refusal', 'kind', 'change'];

type Page = EventFilter & { before?: Position; limit: number };

/** Events, newest first. */
export async function search(db: AuditDatabase, filter: Page): Promise<AuditEvent[]> {
  const index = indexFor(filter);
  if (!isPostgres(db) || !BY_DAY.includes(index)) return searchBy(index, db, filter);
  return db.transaction().execute(async (transaction) => {
    // Until PostgreSQL has statistics of a new day, it would sort all of it, and not walk the index.
    await sql`set local enable_sort = off`.execute(transaction);
    return searchBy(index, transaction, filter);
  });
}

async function searchBy(index: string, db: AuditDatabase, filter: Page): Promise<AuditEvent[]> {
  const { before, limit, tenants } = filter;
  const latest = Math.min(filter.until ?? Number.MAX_SAFE_INTEGER, before?.time ?? Infinity);
  // An index finds one tenant's events, but not those of several.
  const isBroad = index === 'path' && !placeOf(filter.resource ?? null).tenant;
  const parts =
    isBroad && tenants !== 'all' ? tenants.map((resource) => ({ ...filter, resource })) : [filter];
  const isSliced = !BY_DAY.includes(index);
  const stretches = await (isSliced ? bySlices : byDay)(db, filter.since ?? 0, latest);

  let found: EventRow[] = [];
  for (const stretch of stretches) {
    if (stretch.latest < (found[limit - 1]?.time ?? 0)) break;
    for (const part of parts) {
      let query = matching(db, part, index).where(stretch.holds);
      if (before) {
        query = query
          .where('time', '<=', before.time)
          .where((eb) => eb('time', '<', before.time).or('id', '<', before.id));
      }
      found.push(
        ...(await query.orderBy('time', 'desc').orderBy('id', 'desc').limit(limit).execute()),
      );
    }
    found = found.sort((one, other) => other.time - one.time || other.id - one.id).slice(0, limit);
  }
  return found.map(toEvent);
}

/** Events in the order of their arrival, after a cursor. With no cursor it only returns one. */
export async function follow(
  db: AuditDatabase,
  filter: EventFilter & { after?: number; limit: number; backlog?: boolean },
) {
  const lastId = (await db.selectFrom('intake').select('lastId').executeTakeFirst())?.lastId ?? 0;
  const after = Math.min(filter.after ?? lastId, lastId);
  const end = Math.min(after + FOLLOW_STRIDE, lastId);
  const rows = await matching(db, filter)
    .where('id', '>', after)
    .where('id', '<=', end)
    .orderBy('id')
    .limit(filter.limit)
    .execute();
  const cursor = rows[filter.limit - 1]?.id ?? end;
  const backlog = filter.backlog
    ? { events: await countBetween(db, filter, cursor, end), complete: end === lastId }
    : undefined;
  return { events: rows.map(toEvent), cursor, more: cursor < lastId, backlog };
}

async function countBetween(db: AuditDatabase, filter: EventFilter, after: number, end: number) {
  const { count } = await matching(db, filter)
    .clearSelect()
    .select(sql<number>`count(*)`.as('count'))
    .where('id', '>', after)
    .where('id', '<=', end)
    .executeTakeFirstOrThrow();
  return count;
}

/** One of the latest events that has a token. No index has tokens, so it reads only so many. */
export async function eventWithToken(
  db: AuditDatabase,
  filter: { serviceId: string; token: string },
) {
  const lastId = (await db.selectFrom('intake').select('lastId').executeTakeFirst())?.lastId ?? 0;
  return matching(db, { serviceId: filter.serviceId, tenants: 'all' })
    .where('id', '>', lastId - FOLLOW_STRIDE)
    .where('token', '=', filter.token)
    .limit(1)
    .executeTakeFirst();
}

/** The narrowest index that a filter can use. SQLite has no statistics to choose one by. */
function indexFor(filter: EventFilter): string {
  const place = placeOf(filter.resource ?? null);
  if (filter.kind !== undefined && filter.kind !== 'access') return 'kind';
  if (place.topic) return 'path';
  if (filter.changes) return 'change';
  const name = NAMES.find((column) => filter[column] !== undefined);
  if (name && name !== 'operation' && name !== 'agent') return name;
  if (place.tenant || filter.tenants !== 'all') return 'path';
  return name ?? (filter.allowed === false ? 'refusal' : 'time');
}

function matching(db: AuditDatabase, filter: EventFilter, index?: string) {
  const { serviceId, user, address, kind, operation, policy, agent, method, internal } = filter;
  const place = placeOf(filter.resource ?? null);
  const equal = Object.entries({
    user,
    address,
    kind,
    operation,
    subscription: filter.subscription,
    policy,
    agent,
    method,
    ...place,
  });
  const path = place.topic ?? place.namespace ?? place.tenant;
  const paths = sql.raw(isPostgres(db) ? `(${PATH}) collate "C"` : PATH);
  const hint = index ? sql`indexed by ${sql.id(`events_by_${index}`)}` : sql`not indexed`;
  const table = isPostgres(db) ? sql`events` : sql`events ${hint}`;
  // PostgreSQL takes no hints, so it is kept from the indexes by day: an expression hides a column.
  const isHidden = isPostgres(db) && index !== undefined && !BY_DAY.includes(index);
  const [service, allowed] = isHidden
    ? [sql`"serviceId" || ''`, sql`allowed + 0`]
    : [sql`"serviceId"`, sql`allowed`];
  // The partial indexes are only used when their conditions stand in the query as literals.
  const conditions = [
    sql`${service} = ${serviceId}`,
    ...equal.map(
      ([column, value]) => typeof value === 'string' && sql`${sql.ref(column)} = ${value}`,
    ),
    filter.tenants !== 'all' &&
      sql`(tenant in (${sql.join(filter.tenants)})${sql.raw(kind === 'lost' ? ' or tenant is null' : '')})`,
    filter.allowed !== undefined && sql`${allowed} = ${sql.lit(Number(filter.allowed))}`,
    filter.allowed === false && kind === undefined && sql`kind <> 'lost'`,
    // `0` is the character after `/`.
    index === 'path' && sql`${paths} >= ${`${path}/`} and ${paths} < ${`${path}0`}`,
    index === 'kind' && sql`kind <> 'access'`,
    filter.changes && sql.raw(IS_CHANGE),
    internal && (internal === 'only' ? sql`internal = 1` : sql`internal is null`),
    filter.since !== undefined && sql`time >= ${filter.since}`,
    filter.until !== undefined && sql`time < ${filter.until}`,
  ].filter(Boolean);
  const rows = sql<EventRow>`(select * from ${table} where ${sql.join(conditions, sql` and `)})`;
  return db.selectFrom(rows.as('matching')).selectAll();
}

function toEvent({
  day: _day,
  namespace: _namespace,
  topic: _topic,
  ...row
}: EventRow): AuditEvent {
  const event = fromColumns(row) as AuditEvent;
  return row.internal ? { ...event, internal: true } : event;
}

export function fromColumns(row: Omit<UseRow, 'key' | 'firstTime'>): object {
  const { serviceId: _serviceId, tenant: _tenant, ...columns } = row;
  const fields = {
    ...columns,
    allowed: row.allowed === 1,
    shadow: row.shadow === null ? null : row.shadow === 1,
    tokenGroups: row.tokenGroups && JSON.parse(row.tokenGroups),
  };
  return Object.fromEntries(Object.entries(fields).filter(([, value]) => value !== null));
}
