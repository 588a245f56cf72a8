import { z } from 'zod';

export const EVENT_KINDS = ['access', 'connected', 'cut-off', 'sign-in', 'lost'] as const;

export type EventKind = (typeof EVENT_KINDS)[number];

const time = z.int().describe('Milliseconds since the epoch');

/** What an event and a recorded use both say of an access. */
const access = z.object({
  user: z.string().optional(),
  operation: z.string().optional(),
  resource: z.string().optional(),
  cluster: z.string().optional(),
  subscription: z.string().optional(),
  address: z.string().optional(),
  tokenGroups: z.union([z.array(z.string()), z.literal('unknown')]).optional(),
  allowed: z.boolean().describe('What the client got'),
  shadow: z.boolean().optional().describe('In mode `shadow`: whether the policies would allow it'),
  reason: z.string(),
  policy: z.string().optional(),
  count: z.int(),
  lastTime: time,
});

export const auditEventSchema = access
  .extend({
    id: z.int(),
    kind: z.enum(EVENT_KINDS),
    time,
    agent: z.string(),
    revision: z.int().optional(),
    token: z.string().optional(),
    detail: z.string().optional(),
  })
  .meta({ id: 'AuditEvent' });

export type AuditEvent = z.infer<typeof auditEventSchema>;

export const useSchema = access.extend({
  user: z.string(),
  operation: z.string(),
  firstTime: time,
});

/**
 * All the times that one client did one thing, rolled up. `resource` has no domain or partition;
 * `reason` and `policy` are those of the last time.
 */
export type Use = z.infer<typeof useSchema>;

/** The last time that a broker let a user in by a way that some revocations do not reach. */
export interface Sighting {
  user: string;
  token: string | null;
  agent: string;
  way: 'other-credential' | 'websocket' | 'superuser';
  lastTime: number;
}

const counts = z.object({ allowed: z.int(), refused: z.int(), lost: z.int() });

export const activitySchema = z.object({
  step: z.int().describe('The length of each point of the series, in milliseconds'),
  series: z.array(counts.extend({ start: time })),
  totals: counts,
  mostRefused: z.array(z.object({ user: z.string(), count: z.int() })),
});

export type Activity = z.infer<typeof activitySchema>;

/** What every question to the trail is limited to. */
export interface Reach {
  serviceId: string;
  /** Only what happened in these tenants. */
  tenants?: readonly string[];
  since?: number;
}

export interface EventFilter extends Reach {
  until?: number;
  user?: string;
  /** A tenant, namespace or topic, with all that is in it. */
  resource?: string;
  allowed?: boolean;
  address?: string;
  kind?: EventKind;
  operation?: string;
  policy?: string;
  agent?: string;
}

export interface UseFilter extends Reach {
  user?: string;
  /** By default what was allowed. Otherwise where mode `shadow` saw the policies and Pulsar differ. */
  disagreements?: boolean;
  limit: number;
}
