// The engine as it is built and shipped. Loaded from source, it would carry the loader's shims.
import { compile, Engine, type Policy, type PolicySet, type Request } from 'beamgate/policy';
import { Random } from './random.ts';

const USERS = 10_000;
const GROUPS = 500;
const POLICIES_PER_NAMESPACE = 10;
const NAMESPACES_PER_TENANT = 10;
const STREAMS = ['orders', 'payments', 'shipments', 'telemetry'];
const REGIONS = ['emea', 'americas', 'apac'];

/** Three ways to name the same topics. Every request gets the same answer in each. */
export const LAYOUTS = ['spread', 'one-namespace', 'any-tenant'] as const;

export type Layout = (typeof LAYOUTS)[number];

interface Place {
  /** `tenant/namespace`. */
  namespace: string;
  topic: string;
}

/** A policy in terms that every peer has. Its topic and subscription may end in `*`. */
export interface Grant extends Place {
  name: string;
  effect: 'allow' | 'deny';
  access: 'produce' | 'consume';
  /** `user:…` or `group:…`. */
  subject: string;
  subscription?: string;
  range?: string;
}

/** A producer or a consumer that asks to be let in. */
export interface Call extends Place {
  user: string;
  access: Grant['access'];
  /** The topic's full name. */
  resource: string;
  subscription?: string;
  address: string;
}

export interface Workload {
  groups: PolicySet['groups'];
  grants: Grant[];
  /** With the TypeScript engine's answers, which everything measured must give too. */
  requests: (Call & { allowed: boolean; policy: string | null })[];
}

export function createWorkload(policies: number, layout: Layout = 'spread', requests = 20_000) {
  const random = new Random();
  const groups = createGroups(random);
  const grants: Grant[] = [];
  while (grants.length < policies) grants.push(nextGrant(random, grants));
  const asked = Array.from({ length: requests }, () => nextRequest(random, grants, groups));

  const placed = { groups, grants: grants.map((grant) => arrange(grant, layout, '*')) };
  const engine = new Engine(compile(policySetOf(placed)));
  const workload: Workload = {
    ...placed,
    requests: asked.map((unplaced) => {
      const moved = arrange(unplaced, layout);
      const request = { ...moved, resource: `persistent://${moved.namespace}/${moved.topic}` };
      const { allowed, policy } = engine.decide(requestOf(request));
      return { ...request, allowed, policy };
    }),
  };
  return workload;
}

export function policySetOf({ groups, grants }: Pick<Workload, 'groups' | 'grants'>): PolicySet {
  const policies = grants.map(
    (grant): Policy => ({
      name: grant.name,
      [grant.effect]: [grant.access],
      subjects: [grant.subject],
      resources: [`${grant.namespace}/${grant.topic}`],
      subscriptions: grant.subscription ? [grant.subscription] : undefined,
      addresses: grant.range ? [grant.range] : undefined,
    }),
  );
  return { groups, roles: {}, policies };
}

export function requestOf({ user, access, resource, subscription, address }: Call): Request {
  const operation = access === 'produce' ? 'topic.PRODUCE' : 'topic.CONSUME';
  return { user, operation, resource, subscription, address, at: 0 };
}

function userName(index: number): string {
  return `service-account-${index}`;
}

/** Each user is in one to three groups. */
function createGroups(random: Random): PolicySet['groups'] {
  const members = Array.from({ length: GROUPS }, () => new Set<string>());
  for (let user = 0; user < USERS; user++) {
    for (let left = random.below(3); left >= 0; left--) random.pick(members).add(userName(user));
  }
  return Object.fromEntries(members.map((users, index) => [`team-${index}`, [...users]]));
}

/** A namespace's last policy is a denial, which takes something back from one of the others. */
function nextGrant(random: Random, earlier: readonly Grant[]): Grant {
  const name = `policy-${earlier.length}`;
  const namespace = Math.floor(earlier.length / POLICIES_PER_NAMESPACE);
  const neighbours = earlier.slice(namespace * POLICIES_PER_NAMESPACE);
  const stream = random.pick(STREAMS);
  const pattern = random.chance(20) ? '*' : `${stream}-*`;
  const topic = random.chance(70) ? `${stream}-${random.pick(REGIONS)}` : pattern;
  if (neighbours.length === POLICIES_PER_NAMESPACE - 1) {
    return { ...random.pick(neighbours), name, effect: 'deny', topic };
  }
  const access = random.chance(50) ? 'produce' : 'consume';
  return {
    name,
    effect: 'allow',
    access,
    subject: random.chance(60)
      ? `group:team-${random.below(GROUPS)}`
      : `user:${userName(random.below(USERS))}`,
    namespace: `tenant-${Math.floor(namespace / NAMESPACES_PER_TENANT)}/namespace-${namespace}`,
    topic,
    subscription: access === 'consume' && random.chance(20) ? 'billing-*' : undefined,
    range: random.chance(10) ? '10.0.0.0/8' : undefined,
  };
}

/**
 * Asks for what some policy speaks of, nine times in ten as one of its subjects. Whether a user
 * meets conditions depends on the user alone, so Pulsar's grants can give the same answers.
 */
function nextRequest(random: Random, grants: readonly Grant[], groups: PolicySet['groups']) {
  const { subject, access, namespace, topic } = random.pick(grants);
  const [, name = ''] = subject.split(':');
  const user = random.chance(90)
    ? random.pick(groups[name] ?? [name])
    : userName(random.below(USERS));
  const network = user.endsWith('0') ? '192.168' : '10.1';
  const purpose = user.endsWith('1') ? 'analytics' : 'billing';
  const stream = topic === '*' ? `${random.pick(STREAMS)}-*` : topic;
  return {
    user,
    access,
    namespace,
    topic: stream.replace('*', random.pick(REGIONS)),
    subscription: access === 'consume' ? `${purpose}-worker-${random.below(10)}` : undefined,
    address: `${network}.${random.below(256)}.${random.below(256)}`,
  };
}

function arrange<T extends Place>(item: T, layout: Layout, anyTenant?: '*'): T {
  const [tenant, namespace] = item.namespace.split('/');
  switch (layout) {
    case 'spread':
      return item;
    case 'one-namespace':
      return { ...item, namespace: 'company/shared', topic: `${namespace}.${item.topic}` };
    case 'any-tenant':
      return { ...item, namespace: `${anyTenant ?? tenant}/${namespace}` };
  }
}
