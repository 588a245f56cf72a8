import { Readable } from 'node:stream';
import { setTimeout } from 'node:timers/promises';
import type { FastifyRequest } from 'fastify';
import { z } from 'zod';
import { type AuditEvent, activitySchema } from '../../store/audit/model.ts';
import { DAY } from '../../store/audit/schema.ts';
import { Refusal } from '../../store/refusal.ts';
import { ALL_ROLES, OVERSEERS } from '../access/audience.ts';
import type { Api, Context } from '../context.ts';
import { hold } from '../hold.ts';
import { inService } from '../schemas.ts';
import { EVENT_LAYOUT, exported } from './export.ts';
import {
  type AuditFilter,
  activityQuery,
  downloadQuery,
  eventFeedSchema,
  eventPageSchema,
  followQuery,
  journalEntrySchema,
  journalQuery,
  searchQuery,
} from './schemas.ts';

const FOLLOW_POLL_MS = 200;
const EXPORT_PAGE = 1000;
const MEDIA_TYPES = { csv: 'text/csv; charset=utf-8', jsonl: 'application/jsonl' };

function filterOf<Query extends AuditFilter>({ service, caller }: FastifyRequest, query: Query) {
  const allowed = query.outcome && query.outcome === 'allowed';
  return { ...query, allowed, serviceId: service.id, tenants: caller.tenants };
}

export function auditRoutes(api: Api, { store, retention, stopping }: Context): void {
  api.get('/services/:service/events', {
    config: ALL_ROLES,
    schema: {
      summary: 'Search access events, newest first',
      params: inService,
      querystring: searchQuery,
      response: { 200: eventPageSchema },
    },
    handler: async (request) => {
      const { cursor, limit } = request.query;
      const [time = 0, id = 0] = cursor?.split('-').map(Number) ?? [];
      const before = cursor ? { time, id } : undefined;
      const events = await store.audit.search({ ...filterOf(request, request.query), before });
      const last = events[limit - 1];
      return { events, next: last ? `${last.time}-${last.id}` : null };
    },
  });

  api.get('/services/:service/events/export', {
    config: ALL_ROLES,
    schema: {
      summary: 'Download all the access events that match, newest first',
      params: inService,
      querystring: downloadQuery,
    },
    handler: async (request, reply) => {
      const { format } = request.query;
      const filter = { ...filterOf(request, request.query), limit: EXPORT_PAGE };
      async function* pages() {
        let before: AuditEvent | undefined;
        do {
          const page = await store.audit.search({ ...filter, before });
          yield page;
          before = page[EXPORT_PAGE - 1];
        } while (before);
      }
      return reply
        .type(MEDIA_TYPES[format])
        .header(
          'content-disposition',
          `attachment; filename="${request.service.name}-audit.${format}"`,
        )
        .send(Readable.from(exported(pages(), EVENT_LAYOUT, format), { highWaterMark: 1 }));
    },
  });

  api.get('/services/:service/events/feed', {
    config: ALL_ROLES,
    schema: {
      summary: 'Follow access events in the order of their arrival',
      params: inService,
      querystring: followQuery,
      response: { 200: eventFeedSchema },
    },
    handler: async (request, reply) => {
      const filter = filterOf(request, request.query);
      const signal = hold(reply, filter.waitMs, stopping);
      let step = await store.audit.follow(filter);
      while (step.events.length === 0 && !signal.aborted) {
        if (!step.more) await setTimeout(FOLLOW_POLL_MS);
        step = await store.audit.follow({ ...filter, after: step.cursor });
      }
      return { events: step.events, cursor: step.cursor };
    },
  });

  api.get('/services/:service/activity', {
    config: ALL_ROLES,
    schema: {
      summary: 'Count what was allowed, refused and lost; by default over the last day',
      params: inService,
      querystring: activityQuery,
      response: { 200: activitySchema },
    },
    handler: ({ service, query, caller: { tenants } }) => {
      if ((query.since ?? 0) > (query.until ?? Infinity)) {
        throw new Refusal('invalid', '`since` is after `until`');
      }
      // A caller's clock may be ahead of the server's, so the future is empty and no mistake.
      const until = Math.min(query.until ?? Infinity, Date.now());
      const since = Math.min(until, Math.max(query.since ?? until - DAY, until - retention));
      return store.audit.activity({ serviceId: service.id, tenants, since, until });
    },
  });

  api.get('/journal', {
    config: OVERSEERS,
    schema: {
      summary: 'Search the record of administrative changes, newest first',
      querystring: journalQuery,
      response: { 200: z.array(journalEntrySchema) },
    },
    handler: ({ query }) => store.journal.search(query),
  });
}
