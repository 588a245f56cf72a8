// A broker sees a proxy's WebSocket users only as the proxy's own role.

import { type Pattern, type ServiceState, subjectsListing } from '../../policy/index.ts';
import { type Installation, isInBroker, listed, type Trap } from './model.ts';
import { ownRole } from './own-credentials.ts';
import { ofKind } from './part.ts';

const TRAP = {
  id: 'websocket-proxy',
  fix: "put the agent in the proxy, as docs/guides/recipes.md shows, or turn its WebSockets off and allow the proxy's role nothing",
} as const;

export function* webSocketProxies({ parts, agents, state }: Installation): Generator<Trap> {
  const proxies = ofKind(parts, 'proxy');
  const serving = proxies.filter(({ settings }) => settings.flag('webSocketServiceEnabled'));
  const roles = [
    ...parts.flatMap(({ settings }) => settings.list('proxyRoles')),
    ...(agents ?? []).flatMap((agent) => agent.proxyRoles),
  ];

  for (const proxy of serving.filter((it) => !it.hasAgent)) {
    const { where } = proxy;
    const own = [ownRole(proxy) ?? roles].flat();
    const policies = allowing(state, (it) => own.some((role) => it.matches(role, role)));
    const effect =
      policies.length > 0
        ? `its users get what ${listed(policies)} allow the proxy's role, unchecked by Beamgate`
        : "its users are refused, and a policy for the proxy's role would let them all in";
    yield { ...TRAP, where, problem: `it serves WebSockets and has no agent, so ${effect}` };
  }

  // Unless the files have settled it, a proxy's agent must be among those that call.
  if (!agents || (proxies.length > 0 && !serving.some((proxy) => proxy.hasAgent))) return;
  if (agents.some((it) => it.status !== 'silent' && !isInBroker(it))) return;
  const named = allowing(state, ({ literal }) => literal !== undefined && roles.includes(literal));
  for (const policy of named) {
    yield {
      ...TRAP,
      where: `policy ${policy}`,
      problem:
        "it allows a proxy's own role, and no proxy's agent is calling: if the proxy serves WebSockets, their users get this unchecked by Beamgate",
    };
  }
}

/** The names of the allow policies that have a user pattern that fits. */
function allowing(state: ServiceState | undefined, fits: (pattern: Pattern) => boolean): string[] {
  if (!state) return [];
  const lists = subjectsListing(state, fits);
  return state.policies
    .filter(({ allow, enabled }) => allow && enabled !== false)
    .filter(({ subjects, except }) => subjects.some(lists) && !except?.subjects?.some(lists))
    .map((policy) => policy.name);
}
