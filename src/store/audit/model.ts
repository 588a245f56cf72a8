import type { Tenants } from '../../changes/index.ts';
import type { EVENT_KINDS } from '../../policy/index.ts';

export type EventKind = (typeof EVENT_KINDS)[number];

/** The reasons of events whose outcome no policy could change. Such an event is not a use. */
export const REASONS_BEYOND_POLICIES = ['grants-off', 'refused-by-pulsar', 'unchecked'];

/** What an event and a recorded use both say. docs/reference/events.md describes the fields. */
interface Recorded {
  user?: string;
  operation?: string;
  resource?: string;
  cluster?: string;
  /** The cluster of the broker that recorded it, where that is known. */
  brokerCluster?: string;
  subscription?: string;
  address?: string;
  tokenGroups?: string[] | 'unknown';
  allowed: boolean;
  shadow?: boolean;
  reason: string;
  policy?: string;
  count: number;
  lastTime: number;
}

export interface AuditEvent extends Recorded {
  id: number;
  kind: EventKind;
  time: number;
  agent: string;
  revision?: number;
  token?: string;
  detail?: string;
  method?: string;
  path?: string;
  status?: number;
  internal?: boolean;
}

/**
 * All the times that one client did one thing by one policy, rolled up. `resource` has no domain or
 * partition; `reason` is that of the last time.
 */
export interface Use extends Recorded {
  user: string;
  operation: string;
  firstTime: number;
}

/** The last time that a broker let a user in by a way that some revocations do not reach. */
export interface Sighting {
  user: string;
  token: string | null;
  agent: string;
  way: 'other-credential' | 'unrecorded' | 'superuser';
  lastTime: number;
}

interface Counts {
  allowed: number;
  refused: number;
  lost: number;
}

export interface Activity {
  step: number;
  series: (Counts & { start: number })[];
  totals: Counts;
  mostRefused: { user: string; count: number }[];
  /** The trail has all events from this time on, and says nothing of what came before. */
  keptSince: number;
}

/** What every question to the trail is limited to. */
export interface EventScope {
  serviceId: string;
  /** Only what happened in these tenants. Lost events may have been of any, so they count too. */
  tenants: Tenants;
  since?: number;
}

/** Whether brokers' own calls are left out, or are all that is wanted. By default they are included. */
export interface InternalFilter {
  internal?: 'exclude' | 'only';
}

export interface EventFilter extends EventScope, InternalFilter {
  until?: number;
  user?: string;
  /** A tenant, namespace or topic, with all that is in it. */
  resource?: string;
  allowed?: boolean;
  address?: string;
  kind?: EventKind;
  operation?: string;
  subscription?: string;
  policy?: string;
  agent?: string;
  method?: string;
  /** Only REST calls that ask for a change. */
  changes?: boolean;
}

export interface UseFilter extends EventScope {
  user?: string;
  /** By default what was allowed. Otherwise where mode `shadow` saw the policies and Pulsar differ. */
  disagreements?: boolean;
  limit: number;
}
