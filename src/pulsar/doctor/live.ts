import {
  covers,
  Pattern,
  type Policy,
  readResourcePattern,
  SYSTEM_TOPICS,
} from '../../policy/index.ts';
import type { PulsarAdmin } from '../admin.ts';
import { AdminError, unlessMissing } from '../error.ts';
import { type Installation, listed, type Trap } from './model.ts';
import { Part } from './part.ts';

/** Pulsar makes these when it needs them, and does not list them all. */
const SYSTEM = SYSTEM_TOPICS.map(readResourcePattern);

/** Asks a running cluster what the checks need. */
export async function survey(admin: PulsarAdmin, policies: readonly Policy[]) {
  const settings = await admin.settings();
  const cluster = settings.text('clusterName') ?? '';
  const [version, brokers, found] = await Promise.all([
    admin.version(),
    admin.brokers(cluster),
    findMissing(admin, cluster, policies.filter(holdsIn(cluster))),
  ]);
  return { part: new Part(settings), version, live: { cluster, brokers, ...found } };
}

function holdsIn(cluster: string): (policy: Policy) => boolean {
  return ({ enabled, clusters = ['*'] }) =>
    enabled !== false && clusters.some((it) => new Pattern(it).matches(cluster, ''));
}

/** Follows each resource down as far as it has no wildcard. Every listing is read once. */
async function findMissing(admin: PulsarAdmin, cluster: string, policies: readonly Policy[]) {
  const listings = new Map<string, Promise<Set<string> | undefined>>();
  const unlisted: { parent: string; cause: string }[] = [];
  const list = async (parent: string) => {
    try {
      const names = await unlessMissing(admin.namesIn(parent || undefined));
      if (names?.length === 0 && parent.includes('/')) await requireHere(admin, cluster, parent);
      return new Set(names);
    } catch (error) {
      if (!(error instanceof AdminError && error.code === 'elsewhere' && parent)) throw error;
      unlisted.push({ parent, cause: [error.message, error.hint ?? []].flat().join('; ') });
      return undefined;
    }
  };
  const namesIn = (parent: string) => {
    const listing = listings.get(parent) ?? list(parent);
    listings.set(parent, listing);
    return listing;
  };
  const isMissing = async (resource: string) => {
    const path: string[] = [];
    for (const { literal } of readResourcePattern(resource)) {
      if (literal === undefined || SYSTEM.some((it) => covers(it, [...path, literal], ''))) break;
      const names = await namesIn(path.join('/'));
      if (!names) break;
      if (!names.has(literal)) return true;
      path.push(literal);
    }
    return false;
  };

  const named = policies.flatMap(({ name, resources = [] }) =>
    resources.map((it) => ({ policy: name, resource: it })),
  );
  const answers = await Promise.all(named.map(({ resource }) => isMissing(resource)));
  unlisted.sort((one, other) => one.parent.localeCompare(other.parent));
  return { missing: named.filter((_, index) => answers[index]), unlisted };
}

/** For another cluster's namespace, Pulsar 4.0 lists no topics where other versions answer 412. */
async function requireHere(admin: PulsarAdmin, cluster: string, namespace: string): Promise<void> {
  const { clusters } = await admin.grants(namespace);
  if (clusters.length === 0 || clusters.includes(cluster)) return;
  throw new AdminError('elsewhere', `it belongs to ${listed(clusters)}`);
}

export function* missingResources({ live, agents = [] }: Installation): Generator<Trap> {
  const hasOtherClusters = agents.some((it) => it.broker && it.cluster !== live?.cluster);
  const byPolicy = new Map<string, string[]>();
  for (const { policy, resource } of live?.missing ?? []) {
    if (!byPolicy.get(policy)?.push(resource)) byPolicy.set(policy, [resource]);
  }
  for (const [policy, resources] of byPolicy) {
    yield {
      id: hasOtherClusters ? 'missing-here' : 'missing-resource',
      where: `policy ${policy}`,
      problem: `it names ${listed(resources)}, which the cluster \`${live?.cluster}\` does not have`,
      fix: 'correct the name or remove it, unless it is yet to be made; if another cluster has it, name that in `clusters`',
    };
  }
}
