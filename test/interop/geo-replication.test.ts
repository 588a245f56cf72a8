// Two clusters under one service, each with a ZooKeeper, a bookie and a broker of its own.
import { beforeAll, expect, test } from 'vitest';
import { type Admin, BROKER_ROLE, type Broker } from '../../src/sandbox/index.ts';
import { TOKEN_PLUGIN } from '../../src/sandbox/tokens.ts';
import { ONE_BUNDLE } from '../broker/cluster/bundles.ts';
import { importGrants } from '../broker/cluster/import.ts';
import { expectRefused } from '../broker/harness.ts';
import { doneUnlessRefused, proveSmallest, recipe } from '../broker/paths/recipes.ts';
import { useCluster, useStorage } from '../broker/use-cluster.ts';

const startWest = useStorage('west');
const h = useCluster({ settings: ONE_BUNDLE });
let west: Broker;
/** The admin API of `west`, as its superuser. `h.root` is that of `east`. */
let far: Admin;

const CLUSTERS = ['east', 'west'];

beforeAll(async () => {
  west = await h.addBroker({ cluster: await startWest() });
  far = await h.stack.admin(BROKER_ROLE, { url: west.webUrl });
  const urlsOf = (it: Broker) => ({ serviceUrl: it.webUrl, brokerServiceUrl: it.serviceUrl });
  for (const [admin, own, other] of [
    [h.root, h.broker, west],
    [far, west, h.broker],
  ] as const) {
    await admin.call('clusters.updateCluster', own.settings.clusterName, urlsOf(own));
    await admin.call('clusters.createCluster', other.settings.clusterName, {
      ...urlsOf(other),
      authenticationPlugin: TOKEN_PLUGIN,
      authenticationParameters: `token:${await other.tokens.mint('replicator')}`,
    });
    await admin.call('tenants.createTenant', 'sales', { allowedClusters: CLUSTERS });
  }
});

async function createOnBoth(namespace: string) {
  for (const admin of [far, h.root]) {
    await admin.call('namespaces.createNamespace', namespace, CLUSTERS);
  }
}

const orNothing = (error) => (error.status === 404 ? undefined : Promise.reject(error));

/** Does in `east` all that is replicated, and waits for each thing to show in `west`. */
async function replicate(namespace: string, revision: number) {
  const [plain, wide] = ['plain', 'wide'].map((it) => `${namespace}/${it}-${revision}`);
  const arrives = (resource: string, isThere: () => Promise<boolean>) =>
    doneUnlessRefused(h, { user: 'replicator', resource, revision }, isThere);
  const partitionsIn = async () =>
    (await far.call('topics.getPartitionedTopicMetadata', wide).catch(orNothing))?.partitions;

  // This goes first, since `west` makes the topic itself once it serves anything in the namespace.
  const events = `${namespace}/__change_events`;
  const listing = `/admin/v2/persistent/${namespace}?includeSystemTopic=true`;
  await h.root.call('lookups.lookupTopic', events);
  await arrives(events, async () =>
    (await h.rest(BROKER_ROLE, 'GET', listing, { url: west.webUrl })).text.includes(events),
  );

  await h.root.call('topics.createPartitionedTopic', wide, 1);
  await arrives(wide, async () => (await partitionsIn()) === 1);
  // Pulsar passes a refusal in the other cluster on as an error of its own.
  await h.root.call('topics.updatePartitionedTopic', wide, 2).catch(() => {});
  await arrives(wide, async () => (await partitionsIn()) === 2);

  const client = await h.client(BROKER_ROLE);
  for (const topic of [plain, `${wide}-partition-1`]) {
    await (await client.producer(topic, { schema: 'string' })).send('parcel');
    const count = async () =>
      (await far.call('topics.getStats', topic).catch(orNothing))?.msgInCounter;
    await arrives(topic.replace(/-partition-1$/, ''), async () => (await count()) > 0);
  }

  const global = (admin: Admin) => admin.java.call('topicPolicies', true);
  await global(h.root).call('setMaxProducers', plain, 7).get();
  await arrives(events, async () => (await global(far).call('getMaxProducers', plain).get()) === 7);
}

test('the recipe copies topics, messages and global topic policies', () =>
  proveSmallest(h, recipe('Geo-replication'), async (revision) => {
    await createOnBoth(`sales/n${revision}`);
    await replicate(`sales/n${revision}`, revision);
  }));

test("what Pulsar's grants let a replicator do, it can still do after `import`", async () => {
  const namespace = 'sales/migrated';
  await createOnBoth(namespace);
  await far.call('tenants.updateTenant', 'sales', {
    adminRoles: ['replicator', 'lead'],
    allowedClusters: CLUSTERS,
  });
  await h.apply({ policies: [] });
  const enforced = async () => {
    await h.setMode('enforce');
    return (await h.service.rollout()).revision;
  };
  const mayWrite = async (user: string) =>
    (await h.client(user, { url: west.serviceUrl })).producer(`${namespace}/__change_events`);

  expect(await importGrants(h, west)).toContainEqual(
    expect.objectContaining({
      kind: 'replicators',
      cases: expect.arrayContaining([{ resource: namespace, role: 'replicator' }]),
    }),
  );
  await replicate(namespace, await enforced());
  await mayWrite('lead');

  await importGrants(h, west, '--replicator', 'replicator');
  await replicate(namespace, await enforced());
  await expectRefused(mayWrite('lead'));
});
