// The short suite: what must hold of the one JAR on every Pulsar version.

import { beforeAll, expect, test } from 'vitest';
import { tokenId } from '../../src/oidc/index.ts';
import { OPERATIONS } from '../../src/policy/index.ts';
import { atLeast, type PulsarProxy } from '../../src/sandbox/index.ts';
import { expectDelivery, expectRefused, useHarness, VERSION } from './harness.ts';

const h = useHarness({ settings: { proxyRoles: 'proxy', authenticateOriginalAuthData: true } });

const TOPIC = 'sales/orders/placed';

const POLICIES = `
policies:
  - name: shop-writes
    allow: [produce]
    subjects: [user:shop]
    resources: [sales/orders]
  - name: closed
    deny: [produce]
    subjects: [everyone]
    resources: [sales/orders/closed]
  - name: billing-reads
    allow: [consume]
    subjects: [user:billing]
    resources: [sales/orders/*]
    subscriptions: [billing-*]
  - name: loader-writes-from-inside
    allow: [produce]
    subjects: [user:loader]
    resources: [sales/orders]
    addresses: [127.0.0.9]
  - name: neighbour-writes-from-here
    allow: [produce]
    subjects: [user:neighbour]
    resources: [sales/orders]
    addresses: [127.0.0.1]
  - name: monitor-sees
    allow: [observe]
    subjects: [user:monitor]
    resources: [sales]
  - name: tara-runs-sales
    allow: [admin_tenant]
    subjects: [user:tara]
    resources: [sales]
  - name: olga-runs-the-cluster
    allow: [admin]
    subjects: [user:olga]
    clusters: [standalone]
`;

let proxy: PulsarProxy;
beforeAll(async () => {
  proxy = await h.proxy();
  await h.namespace('sales/orders');
  await h.root.call('topics.createPartitionedTopic', TOPIC, 2);
  await h.apply(POLICIES);
});

test(`the broker is Pulsar ${VERSION}`, async () => {
  expect(await h.root.call('brokers.getVersion')).toBe(VERSION);
});

test('our table has every operation of this Pulsar', async () => {
  const values = (name: string) =>
    h.driver.class(`org.apache.pulsar.common.policies.data.${name}`).call('values').get<string[]>();
  const subjects = ['Topic', 'Namespace', 'Tenant'];
  if (atLeast(VERSION, '3.3')) subjects.push('Cluster', 'Broker');
  const operations: string[] = [];
  for (const subject of subjects) {
    const names = await values(`${subject}Operation`);
    operations.push(...names.map((name) => `${subject.toLowerCase()}.${name}`));
  }
  for (const policy of await values('PolicyName')) {
    for (const use of await values('PolicyOperation')) {
      operations.push(
        ...['topic', 'namespace', 'cluster'].map((on) => `${on}Policy.${policy}.${use}`),
      );
    }
  }
  expect(operations).toContain('topic.PRODUCE');
  expect(operations.filter((operation) => !OPERATIONS.has(operation))).toEqual([]);
});

test('producers and consumers are decided, by subscription too', async () => {
  const [shop, billing] = [await h.client('shop'), await h.client('billing')];
  await expectDelivery(await shop.producer(TOPIC), await billing.subscribe(TOPIC, 'billing-eu'));
  await expectRefused(shop.producer('sales/orders/closed'));
  await expectRefused(billing.producer(TOPIC));
  await expectRefused(billing.subscribe(TOPIC, 'audit'));
});

test('administration is decided', async () => {
  const [tara, olga] = [await h.admin('tara'), await h.admin('olga')];
  const tenant = ['tenants.createTenant', 'legal', { allowedClusters: ['standalone'] }] as const;
  await tara.call('namespaces.createNamespace', 'sales/leads');
  await tara.call('topics.createPartitionedTopic', 'sales/leads/new', 2);
  await tara.call('topics.deletePartitionedTopic', 'sales/leads/new');
  await expectRefused(tara.call('namespaces.createNamespace', 'public/leads'));
  await expectRefused(tara.call(...tenant));
  await olga.call(...tenant);
});

test('a lookup is not enough to truncate', async () => {
  const monitor = await h.admin('monitor');
  expect(await monitor.call('topics.getPartitionedTopicMetadata', TOPIC)).toMatchObject({
    partitions: 2,
  });
  await expectRefused(monitor.call('topics.truncate', TOPIC));
  await (await h.admin('tara')).call('topics.truncate', TOPIC);
});

test('addresses are seen on the binary protocol and on REST', async () => {
  const inside = await h.client('loader', await h.relay(h.broker.serviceUrl, '127.0.0.9'));
  await inside.send('sales/orders/loaded', 'fine');
  await expectRefused((await h.client('loader')).producer('sales/orders/loaded'));

  const stats = ['topics.getStats', 'sales/orders/loaded'] as const;
  await (await h.admin('loader', await h.relay(h.broker.webUrl, '127.0.0.9'))).call(...stats);
  await expectRefused((await h.admin('loader')).call(...stats));
});

test("a proxy's address is not taken for its client's, even in a connection's first check", async () => {
  await (await h.client('neighbour')).send(TOPIC, 'fine');
  await expectRefused((await h.client('neighbour', { url: proxy.serviceUrl })).producer(TOPIC));
  const proxied = async () =>
    (await h.audit({ user: 'neighbour' })).filter(({ address }) => address === undefined);
  await expect.poll(proxied).toMatchObject([{ operation: 'topic.LOOKUP', allowed: false }]);
});

test('a grant through Pulsar answers 405', async () => {
  const grant = h.root.call('namespaces.grantPermissionOnNamespace', 'sales/orders', 'bob', [
    'produce',
  ]);
  await expect(grant).rejects.toMatchObject({
    status: 405,
    message: expect.stringContaining('Beamgate'),
  });
});

test('losing access cuts off direct and proxied clients, and nobody else', async () => {
  const bystander = await (await h.client('shop')).producer(TOPIC);
  const consumers = [];
  for (const url of [h.broker.serviceUrl, proxy.serviceUrl]) {
    const billing = await h.client('billing', { url });
    consumers.push(await billing.subscribe('sales/orders/live', 'billing-live'));
  }

  await h.apply(POLICIES.replace('billing-*', 'billing-eu'));
  for (const consumer of consumers) await expect.poll(() => consumer.connected()).toBe(false);
  expect(await bystander.disconnectedAt()).toBeUndefined();
  await expect
    .poll(() => h.audit({ kind: 'cut-off' }))
    .toContainEqual(expect.objectContaining({ user: 'billing', subscription: 'billing-live' }));

  await h.apply(POLICIES);
  for (const consumer of consumers) await expect.poll(() => consumer.connected()).toBe(true);
});

test('its agent finds its own broker among the live ones', async () => {
  const { id } = h.broker;
  expect(await h.service.agents.list()).toMatchObject([{ broker: id, liveBrokers: [id] }]);
});

test('a static token is revoked however it is spaced', async () => {
  const token = await h.broker.tokens.mint('shop', { jti: 'leaked' });
  const spaced = ` ${token.replace('.', ' . ')}`;
  await (await h.client({ token })).send(TOPIC, 'fine');

  await h.service.revocations.create({ kind: 'token', token: tokenId(token) });
  await h.enforced();

  await expectRefused((await h.client({ token })).producer(TOPIC));
  // Some releases accept the spaces, and others fail the sign-in.
  await expect(
    (await h.client({ token: spaced }, { timeoutMs: 2000 })).producer(TOPIC),
  ).rejects.toThrow();
  await (await h.client('shop')).send(TOPIC, 'fine');
});

test.skipIf(atLeast(VERSION, '4.2'))(
  "a topic with a v1 name follows its tenant's mode",
  async () => {
    const namespace = 'sales/standalone/old';
    const send = async () => (await h.client('granted')).send(`persistent://${namespace}/t`, 'hi');
    await h.setMode('shadow');
    await h.root.call('namespaces.createNamespace', namespace);
    await h.root.call('namespaces.grantPermissionOnNamespace', namespace, 'granted', ['produce']);
    await send();

    await h.setMode('enforce', 'sales');

    await expectRefused(send());
  },
);
