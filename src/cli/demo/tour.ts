import { createClient } from '../../client/index.ts';
import type { PolicySet } from '../../policy/index.ts';
import { atLeast, BROKER_ROLE, type Client, SandboxError } from '../../sandbox/index.ts';
import { canBind } from '../../sandbox/ports.ts';
import { waitFor } from '../../sandbox/wait.ts';
import { print } from '../output.ts';
import { Narrator } from './narrator.ts';
import { REQUESTER, SERVER_AUDIENCE, SOURCE, type Stage } from './stage.ts';

type Scene = (stage: Stage, say: Narrator) => Promise<void>;

const PLACED = 'sales/orders/placed';
const SHIPPED = 'sales/orders/shipped';
const AUDIT = 'sales/orders/audit';
const TWO_HOURS = 7_200_000;

const beforeTheFirstSnapshot: Scene = async ({ stack }, say) => {
  say.heading('A broker that has not yet heard from the server admits only its own Pulsar role');
  const [broker, alice] = [await stack.admin(BROKER_ROLE), await stack.client('alice')];
  await say.allowed(BROKER_ROLE, 'creates sales/orders and its topics', async () => {
    await stack.namespace('sales/orders');
    await broker.call('topics.createPartitionedTopic', SHIPPED, 3);
    await stack.subscription(PLACED, 'audit');
  });
  await say.refused('alice', `sends to ${PLACED}`, () => alice.send(PLACED, 'too early'));
  await stack.server.start();
  await stack.enforced();
  say.aside('The server starts, and pushes its signed policies to the broker.');
};

const namespaceGrant: Scene = async ({ stack }, say) => {
  say.heading('An allow policy covers a namespace, and a deny policy inside it wins');
  const [alice, billing] = [await stack.client('alice'), await stack.client('billing')];
  for (const [topic, label] of [
    [PLACED, PLACED],
    [SHIPPED, `${SHIPPED} (3 partitions)`],
  ] as const) {
    await stack.subscription(topic, 'billing-eu');
    await say.allowed('alice', `sends to ${label}`, () => alice.send(topic, 'order 1'));
    await say.allowed('billing', 'receives it as billing-eu', () =>
      receive(billing, topic, 'order 1'),
    );
  }
  await say.refused('alice', `sends to ${AUDIT}`, () => alice.send(AUDIT, 'forged'));
};

const subscriptions: Scene = async ({ stack }, say) => {
  say.heading('billing may consume through billing-* only');
  const [client, admin] = [await stack.client('billing'), await stack.admin('billing')];
  const reset = (name: string) => () => admin.call('topics.resetCursor', PLACED, name, Date.now());
  await say.refused('billing', 'subscribes as audit', () => client.subscribe(PLACED, 'audit'));
  await say.allowed('billing', 'resets billing-eu', reset('billing-eu'));
  await say.refused('billing', 'resets audit', reset('audit'));
  await say.refused('billing', 'deletes audit', () =>
    admin.call('topics.deleteSubscription', PLACED, 'audit'),
  );
};

const administration: Scene = async ({ stack }, say) => {
  say.heading('tara runs a tenant, olga this cluster, erik another cluster');
  const createNamespace = (user: string, name: string) => async () =>
    (await stack.admin(user)).call('namespaces.createNamespace', name);
  const createTenant = (user: string, name: string) => async () =>
    (await stack.admin(user)).call('tenants.createTenant', name, {
      allowedClusters: ['standalone'],
    });
  await say.allowed('olga', 'creates the tenant hr', createTenant('olga', 'hr'));
  const refused = atLeast(stack.broker.version, '3.3') ? 'refused' : 'refusedAsNoSuperuser';
  await say[refused]('erik', 'creates the tenant legal', createTenant('erik', 'legal'));
  await say.allowed(
    'tara',
    'creates the namespace sales/leads',
    createNamespace('tara', 'sales/leads'),
  );
  await say.refused('tara', 'creates the namespace hr/leads', createNamespace('tara', 'hr/leads'));
};

const addresses: Scene = async ({ stack }, say) => {
  say.heading('scanner may produce from 127.0.0.8/29 only');
  if (!(await canBind('127.0.0.9'))) {
    return say.aside('Skipped: this system has no loopback address but 127.0.0.1.');
  }
  for (const [outcome, address] of [
    ['allowed', '127.0.0.9'],
    ['refused', '127.0.0.17'],
  ] as const) {
    const client = await stack.client(
      'scanner',
      await stack.relay(stack.broker.serviceUrl, address),
    );
    const admin = await stack.admin('scanner', await stack.relay(stack.broker.webUrl, address));
    await say[outcome]('scanner', `sends from ${address}`, () => client.send(PLACED, 'scan'));
    await say[outcome]('scanner', `reads statistics over REST from ${address}`, () =>
      admin.call('topics.getStats', PLACED),
    );
  }
};

const identity: Scene = async ({ stack, issuer }, say) => {
  say.heading("Clients sign in at an OpenID provider, and policies use their tokens' groups");
  const send = (id: string) => async () =>
    (await stack.client(issuer.credentials(id))).send(PLACED, 'load');
  await say.allowed('loader', 'sends with the token group ingest', send('loader'));
  await say.refused('crawler', 'sends with no token group', send('crawler'));
};

const changes: Scene = async ({ stack, policies }, say) => {
  const apply = async (set: PolicySet, message: string) => {
    await stack.api.service().apply({ source: SOURCE, set, message });
    await stack.enforced();
  };
  say.heading('Changes apply at once, to open connections too');
  const bob = await stack.client('bob');
  const bobSends = (topic: string) => () => bob.send(topic, 'order 2');
  await say.refused('bob', `sends to ${PLACED}`, bobSends(PLACED));
  const withBob = { ...policies, groups: { analysts: ['alice', 'bob'] } };
  await apply(withBob, 'Add bob to analysts');
  say.aside('bob joins the group analysts.');
  await say.allowed('bob', `sends to ${PLACED}`, bobSends(PLACED));

  const consumer = await (await stack.client('billing')).subscribe(PLACED, 'billing-eu');
  const others = policies.policies.filter(({ name }) => name !== 'billing-reads-orders');
  await apply({ ...withBob, policies: others }, 'Remove billing-reads-orders');
  say.aside('The policy billing-reads-orders is removed while billing is attached.');
  await waitFor('the cut-off', async () => !(await consumer.connected()));
  say.cutOff('billing', 'loses its open consumer');
  await say.allowed('billing', 'is back once the policy is restored', async () => {
    await apply(policies, 'Restore the sample policies');
    await waitFor('the consumer to come back', () => consumer.connected());
  });
};

const accessRequest: Scene = async (stage, say) => {
  say.heading(`${REQUESTER} asks for access, the tenant's owner approves, and it ends by itself`);
  const { stack } = stage;
  const [dana, tara] = [await requestsOf(stage, REQUESTER), await requestsOf(stage, 'tara')];
  const client = await stack.client(REQUESTER);
  await stack.subscription(PLACED, 'debug');
  const subscribe = () => client.subscribe(PLACED, 'debug');
  await say.refused(REQUESTER, `subscribes to ${PLACED}`, subscribe);

  const terms = { allow: ['consume' as const], resources: [PLACED], subscriptions: ['debug'] };
  const { id } = await dana.create({
    ...terms,
    durationMs: TWO_HOURS,
    reason: 'An order is stuck',
  });
  await tara.approve(id, await tara.preview(id, { durationMs: 15_000 }), 'Only for the demo');
  await stack.enforced();
  say.aside(`${REQUESTER} asks for two hours. tara shortens that to 15 seconds, and approves.`);
  let consumer: Awaited<ReturnType<typeof subscribe>> | undefined;
  await say.allowed(REQUESTER, `subscribes to ${PLACED}`, async () => {
    consumer = await subscribe();
  });
  await waitFor('the end of the access', async () => !(await consumer?.connected()));
  say.cutOff(REQUESTER, 'loses the consumer when the time is up');
  await client.close();

  // For the console's inbox.
  await dana.create({
    ...terms,
    resources: [SHIPPED],
    durationMs: TWO_HOURS,
    reason: 'A parcel is missing',
  });
};

async function requestsOf({ stack, issuer }: Stage, person: string) {
  const token = await issuer.token(person, SERVER_AUDIENCE);
  return createClient({ url: stack.server.url, token }).service().requests;
}

const auditTrail: Scene = async ({ stack }, say) => {
  say.heading('All of it is in the audit trail, where repeated events are grouped');
  const alice = await stack.client('alice');
  await say.allowed('alice', 'opens 25 producers', () =>
    Promise.all(Array.from({ length: 25 }, () => alice.producer('sales/orders/burst'))),
  );
  await alice.close();
  await say.caughtUp();
  for (const filter of [
    ['--operation', 'topic.PRODUCE', '--outcome', 'allowed'],
    ['--outcome', 'refused'],
  ]) {
    const { code, stdout, stderr } = await stack.server.cli('audit', ...filter);
    if (code !== 0) throw new SandboxError('`beamgate audit` failed', stderr.trim());
    print();
    print(`$ beamgate audit ${filter.join(' ')}`, 'bold');
    for (const line of stdout.trimEnd().split('\n')) print(line);
  }
};

async function receive(client: Client, topic: string, text: string): Promise<void> {
  const consumer = await client.subscribe(topic, 'billing-eu');
  const message = await consumer.receive();
  if (message?.text !== text) throw new SandboxError(`\`${text}\` did not arrive on ${topic}`);
  await consumer.acknowledge(message);
  await consumer.close();
}

/** Shows real clients allowed, refused and cut off under the sample policies. */
export async function giveTour(stage: Stage): Promise<void> {
  const say = new Narrator(stage.stack.api.service());
  print(`Pulsar ${stage.stack.broker.version}, under the policies in ${stage.policyFile}`);
  for (const scene of [
    beforeTheFirstSnapshot,
    namespaceGrant,
    subscriptions,
    administration,
    addresses,
    identity,
    changes,
    accessRequest,
    auditTrail,
  ]) {
    await scene(stage, say);
  }
}
