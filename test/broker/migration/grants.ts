// Seeded random grants, and what real clients can do under them.
import fc from 'fast-check';
import { type Harness, SOAK } from '../harness.ts';

const CLIENTS = ['app', 'app-eu', 'billing', 'eu-billing', 'ops', 'nobody'];
const GRANTED = ['app', 'app-eu', 'billing', 'eu-billing', 'app*', '*billing', '*p*', 'a?p'];
const SUBSCRIPTIONS = ['shared', 'app-eu-1', 'billing'];

/** `twin` is in both domains, and `wide` has partitions. */
const TOPICS = ['persistent plain', 'persistent twin', 'non-persistent twin', 'persistent wide'];
const PARTITION = 'persistent wide-partition-0';

const actions = fc.subarray(['produce', 'consume', 'functions'], { minLength: 1 });
const grants = (maxKeys: number) =>
  fc.dictionary(fc.constantFrom(...GRANTED), actions, { maxKeys });
const namespace = fc.record({
  roles: grants(2),
  topics: fc.tuple(...[...TOPICS, PARTITION].map(() => grants(3))),
  subscriptions: fc.dictionary(
    fc.constantFrom(...SUBSCRIPTIONS),
    fc.subarray(GRANTED, { minLength: 1, maxLength: 3 }),
    { maxKeys: 2 },
  ),
});

const NAMESPACES = fc
  .sample(namespace, { seed: 5, numRuns: SOAK ? 24 : 6, unbiased: true })
  .map((it, index) => ({ ...it, name: `random${index % 2}/n${index}`, prefix: index % 3 === 2 }));

function fullName(namespace: string, topic: string) {
  return topic.replace(' ', `://${namespace}/`);
}

export async function grantAtRandom(h: Harness) {
  for (const { name } of NAMESPACES) await h.namespace(name);
  await h.root.call('tenants.updateTenant', 'random0', {
    adminRoles: ['ops', 'app*'],
    allowedClusters: ['standalone'],
  });
  await Promise.all(NAMESPACES.map((it) => grantIn(h, it)));
}

async function grantIn({ root }: Harness, { name, roles, topics, subscriptions, prefix }) {
  const names = [...TOPICS, PARTITION].map((topic) => fullName(name, topic));
  await root.call('topics.createNonPartitionedTopic', names[0]);
  await root.call('topics.createNonPartitionedTopic', names[1]);
  await root.call('topics.createPartitionedTopic', names[2], 1);
  await root.call('topics.createPartitionedTopic', names[3], 2);
  for (const [role, given] of Object.entries(roles)) {
    await root.call('namespaces.grantPermissionOnNamespace', name, role, given);
  }
  for (const [index, topic] of names.entries()) {
    for (const [role, given] of Object.entries(topics[index])) {
      await root.call('topics.grantPermission', topic, role, given);
    }
  }
  for (const [subscription, listed] of Object.entries(subscriptions)) {
    await root.call('namespaces.grantPermissionOnSubscription', name, subscription, listed);
  }
  if (prefix) await root.call('namespaces.setSubscriptionAuthMode', name, 'Prefix');
}

export interface Attempt {
  user: string;
  namespace: string;
  topic: string;
  /** `produce`, `unnamed` for a read that names no subscription, or else a subscription. */
  call: string;
  allowed: boolean;
}

/** Has every client try everything. The order is always the same. */
export async function tryEverything(h: Harness): Promise<Attempt[]> {
  const each = CLIENTS.map(async (user) => {
    const client = await h.client(user);
    const attach = (topic: string, call: string) =>
      (call === 'produce' ? client.producer(topic) : client.subscribe(topic, call)).then(
        (attached) => attached.close().then(() => true),
        (error) => (error.refused ? false : Promise.reject(error)),
      );
    const attempts: Attempt[] = [];
    for (const { name: namespace } of NAMESPACES) {
      for (const topic of [...TOPICS, PARTITION].map((it) => fullName(namespace, it))) {
        for (const call of ['produce', ...SUBSCRIPTIONS]) {
          attempts.push({ user, namespace, topic, call, allowed: await attach(topic, call) });
        }
      }
      const path = `/admin/v2/persistent/${namespace}/plain/lastMessageId`;
      const { status } = await h.rest(user, 'GET', path);
      const topic = fullName(namespace, 'persistent plain');
      attempts.push({ user, namespace, topic, call: 'unnamed', allowed: status === 200 });
    }
    return attempts;
  });
  return (await Promise.all(each)).flat();
}

/** The kind of reported difference that accounts for an attempt's new outcome, if one does. */
export function accountFor({ user, namespace, topic, call, allowed }: Attempt, differences) {
  const local = (name: string) => name.replace(/^.*:\/\/|-partition-\d+$/g, '');
  const names = (role: string) =>
    role === user ||
    (role.endsWith('*') && user.startsWith(role.slice(0, -1))) ||
    (role.startsWith('*') && user.endsWith(role.slice(1)));
  const fits = {
    'merged-domains': (it) =>
      local(it.resource) === local(topic) &&
      it.resource !== topic &&
      names(it.role) &&
      topic.endsWith('twin'),
    'wildcard-partitions': (it) =>
      local(it.resource) === local(topic) && names(it.role) && /^non-|wide/.test(topic),
    'partition-grants': (it) => it.resource === topic && names(it.role),
    'unnamed-subscriptions': (it) => it.resource === namespace && call === 'unnamed',
  };
  const effect = allowed ? 'widens' : 'narrows';
  return differences.find(
    (it) => it.effect === effect && fits[it.kind] && it.cases.some(fits[it.kind]),
  )?.kind;
}
