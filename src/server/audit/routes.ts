import { Readable } from 'node:stream';
import { Gauge, Registry } from 'prom-client';
import { EXPORT_TYPES } from '../../api/audit.ts';
import type { Handlers } from '../handlers.ts';
import { jsonAnswer, tasksFor } from '../jobs/exchange.ts';
import { follow } from './follow.ts';

export const auditHandlers = {
  async exportEvents({ view, query, reply }) {
    reply.type(EXPORT_TYPES[query.format]);
    reply.header(
      'content-disposition',
      `attachment; filename="${view.name}-audit.${query.format}"`,
    );
    return Readable.from(view.exportEvents(query), { highWaterMark: 1 });
  },

  followEvents: async ({ view, query, reply, hold }) =>
    jsonAnswer(reply, await view.followEvents(query, hold(query.waitMs))),

  async tenantMetrics({ view, reply }) {
    const registry = new Registry();
    const refusals = new Gauge({
      name: 'beamgate_tenant_refusals',
      help: 'Requests refused and clients cut off, in this minute and the five before it',
      labelNames: ['service', 'tenant'],
      registers: [registry],
    });
    for (const [tenant, count] of await view.refusalsByTenant())
      refusals.set({ service: view.name, tenant }, count);
    reply.type(registry.contentType);
    return registry.metrics();
  },

  async followJournal(call) {
    const { query, reply, caller, hold } = call;
    const runTask = tasksFor(call, reply, { caller });
    const step = (after?: number) => runTask('followJournalStep', { ...query, after });
    return jsonAnswer(reply, await follow(step, query.after, hold(query.waitMs)));
  },
} satisfies Partial<Handlers>;
