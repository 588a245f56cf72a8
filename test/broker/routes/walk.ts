import { vi } from 'vitest';
import type { AuditEvent } from '../../../src/client/index.ts';
import type { Harness } from '../harness.ts';
import { type Call, callsOf } from './calls.ts';
import { audienceOf, isRightfulWrite, ROLES } from './promises.ts';
import type { Route } from './routes.ts';
import { mapBriskly, send } from './send.ts';
import { changesBetween, stateReader } from './state.ts';
import type { World } from './world.ts';

export interface Answer extends Awaited<ReturnType<typeof send>> {
  role: string;
  call: Call;
  /** What the audit trail has of this call. */
  events: AuditEvent[];
}

/** In order. Nothing may change in the first. */
const STAGES = [
  'harmless',
  'producer',
  'consumer',
  'operator',
  'removals',
  'specialist',
  'unloads',
] as const;

/** These make all of a route's calls. The others stop at their first refusal there, to save time. */
const THOROUGH = ['stranger', 'observer'];

function stageOf(role: string, route: Route) {
  // Once allowed, this call can leave the whole admin API without answers for a minute.
  if (route.handler === 'getBacklog' && audienceOf(route).includes(role)) return 'never';
  if (!isRightfulWrite(role, route)) return 'harmless';
  // These go on in the background, so they come after what they would disturb.
  if (/^(unload|split|compact)/.test(route.handler)) return 'unloads';
  return role === 'consumer' && /^(delete|unsubscribe)/.test(route.handler) ? 'removals' : role;
}

/** Calls every route as every role. `changes` names, by stage, what differed after it. */
export async function walk(h: Harness, world: World, routes: Route[]) {
  const replies = new Map<string, Omit<Answer, 'events'>>();
  let users = 0;

  async function visit(role: string, route: Route) {
    const calls = callsOf(route, world);
    // Producers and consumers may create a topic by using it, but an observer may not.
    if (role === 'observer' && route.name.includes('TOPIC')) {
      calls.push(...callsOf(route, world, ['absent']));
    }
    for (const call of calls) {
      const user = `${role}-${users++}`;
      const reply = await send(h, user, call);
      replies.set(user, { role, call, ...reply });
      if ([401, 403].includes(reply.status) && !THOROUGH.includes(role)) return;
    }
  }

  const visits = Object.keys(ROLES).flatMap((role) => routes.map((route) => ({ role, route })));
  const readState = stateReader(h, world, routes);
  const initialState = await readState();
  const changes: Record<string, string[]> = {};
  let state = initialState;
  for (const stage of STAGES) {
    const due = visits.filter(({ role, route }) => stageOf(role, route) === stage);
    await mapBriskly(due, ({ role, route }) => visit(role, route));
    if (stage === 'removals') await world.reattached();
    const before = state;
    state = await readState();
    changes[stage] = changesBetween(before, state);
  }

  const events = await eventsByUser(h);
  const answers: Answer[] = [...replies].map(([user, reply]) => ({
    ...reply,
    events: events.get(user) ?? [],
  }));
  return { answers, changes, initialState };
}

/** Waits for a last event of each sort, since refusals and grouped events travel apart. */
async function eventsByUser(h: Harness) {
  for (const user of ['stranger-last', 'observer-last']) {
    await h.rest(user, 'GET', '/admin/v2/namespaces/sales');
    await vi.waitUntil(async () => (await h.audit({ user })).length, { timeout: 60_000 });
  }
  const events = new Map<string, AuditEvent[]>();
  for (const event of await h.audit()) {
    // These follow a call's own event, for what its query needs besides.
    if (event.kind === 'included') continue;
    if (!events.get(event.user)?.push(event)) events.set(event.user, [event]);
  }
  return events;
}
