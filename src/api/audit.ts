import * as z from 'zod';
import { addressSchema, EVENT_KINDS } from '../policy/index.ts';
import { activitySchema, auditEventSchema, INTERNAL_CHOICES } from './events.ts';
import { flag, line, pageSize, time, whole } from './fields.ts';

export const EXPORT_TYPES = { csv: 'text/csv; charset=utf-8', jsonl: 'application/jsonl' };

const moment = whole.max(8.64e15).optional().describe('Milliseconds since the epoch');
const text = z.string().max(2048).optional();
const internal = z
  .enum(INTERNAL_CHOICES)
  .optional()
  .describe("Leaves out brokers' own calls, or all others");
const following = {
  after: whole.optional().describe('The `cursor` of the last answer; absent to start from now'),
  waitMs: whole.max(60_000).default(0),
};

const filterSchema = z.strictObject({
  user: text,
  resource: z
    .string()
    .max(2048)
    .regex(/^([a-z-]+:\/\/)?[^/*]+(\/[^/*]+(\/.*)?)?\/?$/, 'give a tenant, a namespace or a topic')
    .optional()
    .describe('A tenant, namespace or topic, with all that is in it'),
  outcome: z.enum(['allowed', 'refused']).optional(),
  address: addressSchema.optional(),
  kind: z.enum(EVENT_KINDS).optional(),
  operation: text,
  subscription: text,
  policy: text,
  agent: text,
  method: z
    .string()
    .regex(/^[A-Z-]{1,32}$/, 'give an HTTP method in capitals, such as DELETE')
    .optional(),
  rest: z.enum(['changes']).optional().describe('Only REST calls other than GET, HEAD and OPTIONS'),
  internal,
  since: moment,
  until: moment,
  limit: pageSize(100, 5000),
});

const searchQuery = filterSchema.extend({
  cursor: z
    .string()
    .regex(/^\d{1,15}-\d{1,15}$/, 'not a cursor')
    .optional()
    .describe('The `next` of the page before'),
});

const followQuery = filterSchema.extend({
  ...following,
  backlog: flag.optional().describe('Also count the events that wait after this answer'),
});

const downloadQuery = filterSchema
  .omit({ limit: true })
  .extend({ format: z.enum(['csv', 'jsonl']) });

const activityQuery = z.strictObject({ since: moment, until: moment, internal });

const eventPageSchema = z.object({
  events: z.array(auditEventSchema),
  next: z.string().nullable(),
});

const eventFeedSchema = z.object({
  events: z.array(auditEventSchema),
  cursor: z.int(),
  backlog: z
    .object({
      events: z.int().describe('How many match, after `cursor`'),
      complete: z.boolean().describe('False if there were too many to look through them all'),
    })
    .optional(),
});

const journalQuery = z.strictObject({
  actor: line.optional().describe('Who made the change: `user:alice`, or just `alice`'),
  action: line.optional().describe('One action, such as `member.set`, or all that `member` begins'),
  target: line.optional().describe('Who or what was changed, named in the same way as `actor`'),
  service: line.optional(),
  since: moment,
  until: moment,
  before: whole.optional().describe('Only entries with a lower `id`'),
  limit: pageSize(100, 5000),
});

const journalEntrySchema = z.object({
  id: z.int(),
  time,
  actor: z.string(),
  action: z.string(),
  service: z.string().nullable(),
  detail: z.string(),
});

const journalFeedQuery = journalQuery
  .pick({ actor: true, action: true, target: true, service: true, limit: true })
  .extend(following);

const journalFeedSchema = z.object({ entries: z.array(journalEntrySchema), cursor: z.int() });

export const auditContract = {
  searchEvents: {
    summary: 'Search access events, newest first',
    query: searchQuery,
    response: eventPageSchema,
  },
  exportEvents: {
    summary: 'Download all the access events that match, newest first',
    query: downloadQuery,
    media: Object.values(EXPORT_TYPES),
  },
  followEvents: {
    summary: 'Follow access events in the order of their arrival',
    query: followQuery,
    response: eventFeedSchema,
  },
  activity: {
    summary: 'Count what was allowed, refused and lost; by default over the last day',
    query: activityQuery,
    response: activitySchema,
  },
  tenantMetrics: {
    summary: "Count each tenant's recent refusals, in Prometheus' text format",
    media: ['text/plain'],
  },
  journal: {
    summary: 'Search the record of administrative changes, newest first',
    query: journalQuery,
    response: z.array(journalEntrySchema),
  },
  followJournal: {
    summary: 'Follow administrative changes in the order in which they were made',
    query: journalFeedQuery,
    response: journalFeedSchema,
  },
} as const;

export type AuditFilter = z.input<typeof filterSchema>;
export type SearchQuery = z.input<typeof searchQuery>;
export type FollowQuery = z.input<typeof followQuery>;
export type DownloadQuery = z.input<typeof downloadQuery>;
export type ActivityQuery = z.input<typeof activityQuery>;
export type EventPage = z.infer<typeof eventPageSchema>;
export type EventFeed = z.infer<typeof eventFeedSchema>;
export type JournalQuery = z.input<typeof journalQuery>;
export type JournalEntry = z.infer<typeof journalEntrySchema>;
