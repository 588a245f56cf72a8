import type { FastifyRequest } from 'fastify';
import type { Outlook } from '../../insight/index.ts';
import { keepToTenants } from '../access/owner.ts';
import { agentsOf } from '../agents/status.ts';
import { brokerOf } from '../check/engine.ts';
import type { Context } from '../context.ts';

/** The most recorded uses that one answer reads, the latest first. */
const MOST_USES = 200_000;

export interface Framing {
  cluster?: string;
  tenant?: string;
  at?: string;
  /** Which use to read: `disagreeing` adds what Pulsar's grants refused and the policies allowed. */
  uses?: 'allowed' | 'disagreeing';
  since?: number;
  user?: string;
}

/** How the caller may look at the request's service. An owner is kept to their tenants here. */
export async function outlookOf(
  { store, retention }: Context,
  { service, caller }: FastifyRequest,
  { cluster, tenant, at, uses, user, ...framing }: Framing,
): Promise<Outlook & { since: number }> {
  if (tenant !== undefined) keepToTenants(caller, tenant);
  const tenants = tenant === undefined ? caller.tenants : [tenant];
  const since = Math.max(framing.since ?? 0, Date.now() - retention);
  const broker = await brokerOf(store, service.id, { cluster });
  const outlook = { broker, now: at ? Date.parse(at) : Date.now(), tenants, since };
  if (!uses) return outlook;

  const filter = { serviceId: service.id, tenants, since, user, limit: MOST_USES };
  const [allowed, differing, { totals }, agents] = await Promise.all([
    store.audit.uses(filter),
    uses === 'disagreeing' ? store.audit.uses({ ...filter, disagreements: true }) : undefined,
    // A lost event is of no known tenant.
    store.audit.activity({ serviceId: service.id, since, until: Math.max(since, Date.now()) }),
    agentsOf(store, service),
  ]);
  return {
    ...outlook,
    uses: allowed.uses.concat(differing?.uses.filter((use) => !use.allowed) ?? []),
    moreUses: !allowed.complete || differing?.complete === false,
    lostUses: totals.lost > 0,
    unheard: agents
      .filter(({ status }) => status === 'unguarded' || status === 'silent')
      .map(({ instance }) => instance),
  };
}
