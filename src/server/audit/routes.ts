import { Readable } from 'node:stream';
import { setTimeout } from 'node:timers/promises';
import { EXPORT_TYPES } from '../../api/audit.ts';
import { EVENT_LAYOUT, exported } from '../../api/export.ts';
import type { AuditEvent } from '../../api/index.ts';
import type { Handlers } from '../handlers.ts';

const FOLLOW_POLL_MS = 200;
const EXPORT_PAGE = 1000;

export const auditHandlers = {
  async searchEvents({ view, query }) {
    const [time = 0, id = 0] = query.cursor?.split('-').map(Number) ?? [];
    const events = await view.events.search(query, query.cursor ? { time, id } : undefined);
    const last = events[query.limit - 1];
    return { events, next: last ? `${last.time}-${last.id}` : null };
  },

  async exportEvents({ view, query: { format, ...filter }, reply }) {
    async function* pages() {
      let before: AuditEvent | undefined;
      do {
        const page = await view.events.search({ ...filter, limit: EXPORT_PAGE }, before);
        yield page;
        before = page[EXPORT_PAGE - 1];
      } while (before);
    }
    reply.type(EXPORT_TYPES[format]);
    reply.header('content-disposition', `attachment; filename="${view.name}-audit.${format}"`);
    return Readable.from(exported(pages(), EVENT_LAYOUT, format), { highWaterMark: 1 });
  },

  async followEvents({ view, query, hold }) {
    const signal = hold(query.waitMs);
    let step = await view.events.follow(query, query.after);
    while (step.events.length === 0 && !signal.aborted) {
      if (!step.more) await setTimeout(FOLLOW_POLL_MS);
      step = await view.events.follow(query, step.cursor);
    }
    return { events: step.events, cursor: step.cursor };
  },

  activity: ({ view, query }) => view.events.activity(query),

  journal: ({ store, query }) => store.journal.search(query),
} satisfies Partial<Handlers>;
