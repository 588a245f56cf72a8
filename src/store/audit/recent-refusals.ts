import { sql } from 'kysely';
import { presentOf } from './clock.ts';
import type { EventScope } from './model.ts';
import { type Events, talliesIn } from './roll-up.ts';
import { ALL_TENANTS, type AuditDatabase, DAY, MINUTE } from './schema.ts';

const RECENT = 5 * MINUTE;

export interface TenantRefusals {
  tenant: string;
  refused: number;
  /** 1 if the trail shows that something was allowed in that tenant. */
  isInUse: 0 | 1;
}

/** What was refused in each tenant, in this minute and the five before it. The most come first. */
export async function recentRefusals(
  db: AuditDatabase,
  { serviceId, tenants }: EventScope,
  uncounted?: Events,
): Promise<TenantRefusals[]> {
  const { earliest, latest } = await presentOf(db, Date.now());
  const tables = [sql`tallies`, ...(uncounted ? [sql`(${talliesIn(uncounted, earliest)})`] : [])];
  const isWanted = tenants === 'all' ? sql`<> ${ALL_TENANTS}` : sql`in (${sql.join(tenants)})`;
  const minutes = tables.map(
    (table) => sql`select tenant, refused from ${table} as counts
      where "serviceId" = ${serviceId} and span = ${MINUTE} and tenant ${isWanted}
      and start >= ${latest - (latest % MINUTE) - RECENT} and refused > 0`,
  );
  const { rows } = await sql<TenantRefusals>`
    select tenant, sum(refused) as refused, case when exists (
      select 1 from tallies where "serviceId" = ${serviceId} and span = ${DAY}
      and tenant = minutes.tenant and allowed > 0
    ) then 1 else 0 end as "isInUse"
    from (${sql.join(minutes, sql` union all `)}) as minutes
    group by tenant order by 2 desc, 1`.execute(db);
  return rows;
}
