import type { FastifyReply } from 'fastify';
import type { ParsedQuery, Service } from '../../api/index.ts';
import { isWithin } from '../../changes/index.ts';
import type { Position } from '../../store/audit/search.ts';
import type { ServiceRow } from '../../store/services.ts';
import { actorIn } from '../access/caller.ts';
import { agentsOf, countByStatus } from '../agents/status.ts';
import { follow } from '../audit/follow.ts';
import type { Context } from '../context.ts';
import { tasksFor } from '../jobs/exchange.ts';
import { clusterView } from './cluster.ts';

export type LiveView = NonNullable<ReturnType<typeof liveViewOf>>;

/** The part of a caller's view that the main thread gives: what waits, and what must be quick. */
export function liveViewOf(context: Context, service: ServiceRow, reply: FastifyReply) {
  const { store } = context;
  const { caller } = reply.request;
  const actor = actorIn(caller, service.name);
  if (!actor) return undefined;
  const { tenants } = actor;
  const runTask = tasksFor(context, reply, { caller, serviceId: service.id });

  return {
    name: service.name,
    cluster: clusterView(context, service, actor),

    async summary(): Promise<Service> {
      const { mode, tenantModes } = (await store.revocationsAndModes.contents(service)).modes;
      const own = Object.entries(tenantModes).filter(([tenant]) => isWithin([tenant], tenants));
      const { revisionId: _, compiler: __, ...fields } = service;
      return {
        ...fields,
        mode,
        tenantModes: Object.fromEntries(own),
        policies:
          tenants === 'all' ? service.policies : (await runTask('countPolicies', null)).value,
        agents: countByStatus(await agentsOf(store, service)),
        recovering: (await store.laterSnapshots.pending(service.id)) !== undefined,
        tenants: tenants === 'all' ? undefined : [...tenants],
      };
    },

    refusalsByTenant: async () => (await runTask('refusalsByTenant', null)).value,

    /** A page at a time, so that a slow reader holds no process. */
    async *exportEvents(query: ParsedQuery<'exportEvents'>) {
      let before: Position | undefined;
      do {
        const page = await runTask('exportPage', { ...query, before });
        yield* page.chunks;
        before = page.value;
      } while (before);
    },

    /** The first events that come, or none if `signal` aborts first. */
    followEvents: (query: ParsedQuery<'followEvents'>, signal: AbortSignal) =>
      follow((after) => runTask('followStep', { ...query, after }), query.after, signal),
  };
}
