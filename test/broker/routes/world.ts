import { once } from 'node:events';
import { writeFile } from 'node:fs/promises';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { expect, vi } from 'vitest';
import { driverJar } from '../../../src/sandbox/artifacts.ts';
import { atLeast, BROKER_ROLE, type Consumer, LOOPBACK } from '../../../src/sandbox/index.ts';
import { type Harness, VERSION } from '../harness.ts';
import { offloadPolicies, plantedBodyOf, SCHEMA } from './bodies.ts';
import { callsOf } from './calls.ts';
import type { Route } from './routes.ts';
import { mapBriskly, send } from './send.ts';

/** In every message. */
export const CONTENT = 'planted-content';
/** In offload settings, a cluster's credentials, functions' settings and a package. */
export const SECRET = 'planted-secret';

const OFFLOAD_SECRET = { s3ManagedLedgerOffloadCredentialSecret: SECRET };
const SAMPLES = 'io.beamgate.sandbox.samples';
const NAMESPACES = atLeast(VERSION, '4.2')
  ? ['sales/orders']
  : ['sales/orders', 'sales/standalone/orders'];

/** The resources that the walk's calls name: one of everything, in the tenant `sales`. */
export class World {
  /** Every address in a call is this one, where the test listens. */
  decoy!: URL;
  /** How often the broker has connected to it. */
  decoyVisits = 0;
  /** Path parameters whose values only the running broker knows. */
  readonly parameters = {};
  /** The first message of each topic. */
  readonly positions = {};
  readonly components = {
    function: component('Shout', 'userConfig', { runtime: 'JAVA', inputs: ['sales/work/in'] }),
    source: component('Greeter', 'configs', { topicName: 'sales/work/greetings' }),
    sink: component('Drain', 'configs', { inputs: ['sales/work/waste'] }),
  };
  readonly #h: Harness;
  readonly #attached: Consumer[] = [];
  readonly #listener = createServer((_, response) => response.writeHead(404).end());

  constructor(h: Harness) {
    this.#h = h;
  }

  async build(routes: Route[]) {
    this.#listener.on('connection', () => this.decoyVisits++);
    await once(this.#listener.listen(0, LOOPBACK), 'listening');
    this.decoy = new URL(`http://${LOOPBACK}:${this.#listener.address().port}`);

    await this.#createNamespaces();
    await Promise.all([
      this.#deployComponents(),
      this.#describeCluster(),
      ...NAMESPACES.map((namespace) => this.#createTopics(namespace)),
    ]);
    if (atLeast(VERSION, '5.0')) await this.#createScalableTopic();
    await this.#openTransaction();
    await this.#plantSettings(routes);
  }

  close() {
    this.#listener.close().closeAllConnections();
  }

  /** Waits for the consumers whose subscriptions were removed, since they bring those back. */
  async reattached() {
    for (const consumer of this.#attached)
      await vi.waitUntil(() => consumer.connected(), { timeout: 90_000 });
  }

  /** Calls the admin API as the superuser, who must succeed. */
  async root(method: string, path: string, body?: unknown) {
    const { status, text } = await this.#h.rest(BROKER_ROLE, method, `/admin/${path}`, { body });
    expect(status, `${method} ${path}: ${text}`).toBeLessThan(300);
    return text && JSON.parse(text);
  }

  async #createNamespaces() {
    await this.#h.namespace('sales/work');
    await this.#h.namespace('legal/cases');
    await this.root('PUT', 'v2/namespaces/sales/orders', { offload_policies: OFFLOAD_SECRET });
    if (NAMESPACES[1]) await this.root('PUT', `namespaces/${NAMESPACES[1]}`, { numBundles: 1 });
  }

  async #createTopics(namespace: string) {
    const { root } = this.#h;
    const client = await this.#h.client(BROKER_ROLE);
    for (const domain of ['persistent', 'non-persistent']) {
      const [plain, parted] = ['plain', 'parted'].map((it) => `${domain}://${namespace}/${it}`);
      await root.call('topics.createNonPartitionedTopic', plain);
      await root.call('topics.createPartitionedTopic', parted, 2);
      for (const topic of [plain, parted]) {
        // Attached, since a non-persistent topic forgets a subscription that has no consumer.
        const consumer = await client.subscribe(topic, 'billing', { schema: 'string' });
        if (domain === 'persistent') await consumer.close();
        else this.#attached.push(consumer);
        const producer = await client.producer(topic, { schema: 'string' });
        for (let n = 0; n < 4; n++) await producer.send(CONTENT);
        await producer.close();
      }
    }
    if (namespace !== NAMESPACES[0]) return;
    await root.call('topics.createNonPartitionedTopic', `${namespace}/spare`);
    await this.root('POST', `v2/schemas/${namespace}/plain/schema`, SCHEMA);
    for (const topic of ['plain', 'parted-partition-0']) {
      const { ledgers } = await this.root(
        'GET',
        `v2/persistent/${namespace}/${topic}/internalStats`,
      );
      this.positions[topic] = { ledgerId: ledgers[0].ledgerId, entryId: 0 };
    }
  }

  async #createScalableTopic() {
    const topic = 'v2/scalable/sales/orders/scalable';
    await this.root('PUT', `${topic}?numInitialSegments=2`, {});
    await this.root('PUT', `${topic}/subscriptions/billing`);
    this.parameters.descriptor = '0000-7fff-0';
  }

  async #deployComponents() {
    const { root, dir } = this.#h;
    for (const [kind, config] of Object.entries(this.components)) {
      const create = `${kind}s.create${kind[0].toUpperCase()}${kind.slice(1)}`;
      await root.call(create, { ...config, name: kind }, driverJar());
    }
    await writeFile(join(dir, 'package'), SECRET);
    const name = 'function://sales/orders/package@0';
    await root.call('packages.upload', { description: SECRET }, name, join(dir, 'package'));
  }

  async #describeCluster() {
    const cluster = await this.root('GET', 'v2/clusters/standalone');
    await this.root('POST', 'v2/clusters/standalone', {
      ...cluster,
      authenticationParameters: SECRET,
    });
    await this.root('POST', 'v2/clusters/standalone/failureDomains/domain', { brokers: [] });
    await this.root('PUT', 'v2/resourcegroups/group', {});
    const [broker] = await this.root('GET', 'v2/brokers/standalone');
    const { bookies } = await this.root('GET', 'v2/bookies/all');
    Object.assign(this.parameters, { broker, brokerId: broker, bookie: bookies[0].bookieId });
  }

  async #openTransaction() {
    const client = await this.#h.client(BROKER_ROLE, { transactions: true });
    const { mostSigBits, leastSigBits } = await client.java
      .call('newTransaction')
      .call('withTransactionTimeout', 1, 'HOURS')
      .call('build')
      .call('get')
      .call('getTxnID')
      .get();
    Object.assign(this.parameters, { mostSigBits, leastSigBits, coordinatorId: mostSigBits });
  }

  /** Gives the settings values of their own, so that a removal shows. */
  async #plantSettings(routes: Route[]) {
    const calls = routes
      .filter(({ path }) => /^\/admin\/v2\/(namespaces|(non-)?persistent)\//.test(path))
      .filter(({ name }) => name !== 'PUT non-persistent/TOPIC/properties')
      .flatMap((route) => {
        const body = plantedBodyOf(route);
        if (body === undefined) return [];
        const topics = route.name.includes('TOPIC') ? ['plain', 'parted'] : ['plain'];
        return callsOf(route, this, topics).map((call) => ({ ...call, body }));
      });
    // Writes to one resource would overwrite each other.
    const resourceOf = ({ path }) => /.*\/orders(\/plain|\/parted)?/.exec(path)[0];
    await mapBriskly([...new Set(calls.map(resourceOf))], async (resource) => {
      for (const call of calls.filter((it) => resourceOf(it) === resource)) {
        const { ok, status, text } = await send(this.#h, BROKER_ROLE, call);
        expect(ok, `${call.path}: ${status} ${text}`).toBe(true);
      }
    });
    // A persistent topic would try to load that offloader.
    await this.root('POST', 'v2/non-persistent/sales/orders/plain/offloadPolicies', {
      ...offloadPolicies(this.decoy),
      ...OFFLOAD_SECRET,
    });
  }
}

function component(sample: string, settings: string, rest: object) {
  const place = { tenant: 'sales', namespace: 'orders', parallelism: 1 };
  return { ...place, className: `${SAMPLES}.${sample}`, [settings]: { password: SECRET }, ...rest };
}
