// What Pulsar itself lets through.

import { type Feature, GAPS, hasFix, PATCHED } from '../gaps.ts';
import { type Installation, listed, type Trap } from './model.ts';
import { type Kind, ofKind, type Part } from './part.ts';
import { hasProxy, unforwarded } from './proxies.ts';

export function* knownFlaws({ versions }: Installation): Generator<Trap> {
  for (const version of versions.filter((it) => !hasFix(it, PATCHED))) {
    yield {
      id: 'known-flaws',
      where: `Pulsar ${version}`,
      problem: 'this release has known authorization flaws, and no provider can close them all',
      fix: `upgrade to one of ${PATCHED.join(', ')}, or to a later patch release`,
    };
  }
}

export function* unlistedRoutes({ agents = [] }: Installation): Generator<Trap> {
  for (const { instance, unlistedRoutes = [] } of agents) {
    for (const route of unlistedRoutes) {
      yield {
        id: 'unlisted-route',
        where: `agent ${instance}`,
        problem: `the REST route \`${route}\` is not in the table of routes, so only Pulsar's own questions guard it`,
        fix: 'upgrade the Beamgate server to a version that knows this Pulsar',
      };
    }
  }
}

/** A gap that a release closes is named only where the release is known. */
export function* gaps(installation: Installation): Generator<Trap> {
  const { parts, versions } = installation;
  const brokers = ofKind(parts, 'broker');
  const inUse = featuresOf(installation);
  for (const { id, problem, remedy, closedIn, needs, closedBy, advisories } of GAPS) {
    if (needs && !inUse[needs]) continue;
    if (closedBy && brokers.every((it) => it.settings.flag(closedBy))) continue;
    const open = closedIn ? versions.filter((it) => !hasFix(it, closedIn)) : versions;
    if (closedIn && open.length === 0) continue;
    const places =
      needs === 'protocol-handler' ? handlersIn(parts) : [`Pulsar ${open.join(', ')}`.trim()];
    for (const where of places) {
      yield {
        id: `gap/${id}`,
        where,
        problem: advisories ? `${problem} (${advisories.join(', ')})` : problem,
        fix: remedy,
      };
    }
  }
}

/** Names the protocol handlers and proxy extensions of each part that has some. */
function handlersIn(parts: readonly Part[]): string[] {
  return parts.flatMap(({ kind, settings, where }) => {
    const names = settings.list(kind === 'proxy' ? 'proxyExtensions' : 'messagingProtocols');
    return names.length > 0 ? `${listed(names)} in ${where}` : [];
  });
}

function featuresOf(installation: Installation): Record<Feature, boolean> {
  const { parts } = installation;
  const runs = (kind: Kind) => ofKind(parts, kind).length > 0;
  const enables = (name: string) => parts.some((part) => part.settings.flag(name));
  return {
    functions: runs('worker') || parts.some((part) => part.runsWorker),
    websocket: runs('websocket') || enables('webSocketServiceEnabled'),
    proxy: hasProxy(installation),
    'unforwarded-credentials': unforwarded(installation).length > 0,
    'protocol-handler': handlersIn(parts).length > 0,
  };
}
