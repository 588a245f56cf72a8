import type { AuditFilter, ParsedQuery } from '../../api/index.ts';
import { type Bucket, type Item, Refusal, remembering } from '../../changes/index.ts';
import { tenantOf } from '../../policy/index.ts';
import type { AuditEvent } from '../../store/audit/model.ts';
import { DAY } from '../../store/audit/schema.ts';
import type { Position } from '../../store/audit/search.ts';
import type { Viewer } from './viewer.ts';

const MOST_TENANTS = 1000;

type Filter = AuditFilter & { limit: number };

const tenantsIn = remembering(
  (policies: Bucket<Item<'policy'>>) =>
    new Set([...policies.values()].flatMap(({ value }) => value.resources?.map(tenantOf) ?? [])),
);

export function eventsView({ store: { audit, revisions }, retention, service, actor }: Viewer) {
  const scope = { serviceId: service.id, tenants: actor.tenants };
  const within = (filter: Filter) => ({
    ...filter,
    ...scope,
    allowed: filter.outcome && filter.outcome === 'allowed',
    changes: filter.rest === 'changes',
  });
  const named = (events: AuditEvent[]) => events.map((it) => ({ ...it, service: service.name }));
  const tenantsInPolicies = async () => {
    const { buckets } = (await revisions.contents(service)).shelf('policy');
    return new Set(buckets.flatMap((bucket) => [...tenantsIn(bucket)]));
  };

  return {
    search: async (filter: Filter, before?: Position) =>
      named(await audit.search({ ...within(filter), before })),

    async follow({ after, backlog, ...filter }: ParsedQuery<'followEvents'>) {
      const { events, ...position } = await audit.follow({ ...within(filter), after, backlog });
      return { events: named(events), ...position };
    },

    /**
     * A refused client can name any tenant, and each name would be a new series in Prometheus. So
     * those that nothing else shows to exist count together, under the empty name.
     */
    async refusalsByTenant(): Promise<Map<string, number>> {
      const rows = await audit.recentRefusals(scope);
      const spelled = rows.every((row) => row.isInUse) ? new Set() : await tenantsInPolicies();
      const counts = new Map([['', 0]]);
      for (const { tenant, refused, isInUse } of rows) {
        const isReal = isInUse || spelled.has(tenant);
        const name = isReal && counts.size <= MOST_TENANTS ? tenant : '';
        counts.set(name, (counts.get(name) ?? 0) + refused);
      }
      return counts;
    },

    async activity(range: ParsedQuery<'activity'>) {
      if ((range.since ?? 0) > (range.until ?? Infinity)) {
        throw new Refusal('invalid', '`since` is after `until`');
      }
      // A caller's clock may be ahead of the server's, so the future is empty and no mistake.
      const { earliest, latest } = await audit.present();
      const until = Math.min(range.until ?? Infinity, latest);
      const end = Math.min(until, earliest);
      const since = Math.min(until, Math.max(range.since ?? end - DAY, end - retention, 0));
      return audit.activity({ ...scope, since, until, internal: range.internal });
    },
  };
}
