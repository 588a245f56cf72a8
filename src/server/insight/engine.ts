import type { Contents } from '../../changes/index.ts';
import { type Broker, compile, DEFAULT_BROKER, Engine } from '../../policy/index.ts';
import type { Store } from '../../store/store.ts';

const engines = new WeakMap<Contents, Engine>();

/** The engine that decides as agents do under these contents. */
export function engineOf(contents: Contents): Engine {
  const engine = engines.get(contents) ?? new Engine(compile(contents.state));
  engines.set(contents, engine);
  return engine;
}

/** The settings of the broker that was last heard from, of those that fit. */
export async function brokerOf(
  store: Store,
  serviceId: string,
  { agent, cluster }: { agent?: string; cluster?: string } = {},
): Promise<Broker> {
  const [latest] = (await store.agents.list(serviceId))
    .filter(
      (it) => (agent ?? it.instance) === it.instance && (cluster ?? it.cluster) === it.cluster,
    )
    .sort((one, other) => other.seenAt - one.seenAt);
  if (!latest) return { cluster: cluster ?? DEFAULT_BROKER.cluster };
  const { superUserRoles, proxyRoles, anonymousUserRole } = latest;
  return { cluster: latest.cluster, superUserRoles, proxyRoles, anonymousUserRole };
}
