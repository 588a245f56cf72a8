import { randomUUID } from 'node:crypto';
import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, afterEach, beforeAll, beforeEach, expect, vi } from 'vitest';
import { parse } from 'yaml';
import type { AuditEvent, AuditFilter, Mode } from '../../src/client/index.ts';
import {
  type Admin,
  BROKER_ROLE,
  type BrokerOptions,
  type Client,
  type Consumer,
  DEFAULT_VERSION,
  findVersion,
  type Producer,
  type ProxyOptions,
  Stack,
  type StackOptions,
} from '../../src/sandbox/index.ts';

/** The Pulsar under test: `BEAMGATE_PULSAR`, as `5.0` or `5.0.2`. */
export const VERSION =
  findVersion(process.env.BEAMGATE_PULSAR || DEFAULT_VERSION) ??
  expect.fail(`the sandbox has no Pulsar \`${process.env.BEAMGATE_PULSAR}\``);

/** Whether tests that have a long form should run it. */
export const SOAK = process.env.BEAMGATE_SOAK === '1';

export interface HarnessOptions extends Partial<StackOptions> {
  /** With `false`, the broker is prepared and left to `h.broker.start()`. */
  start?: boolean;
}

/** The real server, a real broker with the packaged JAR, and Pulsar's Java client. */
export class Harness {
  stack!: Stack;
  /** The admin API, as the broker's superuser. */
  root!: Admin;
  #clients: (Client | Admin)[] = [];

  get dir() {
    return this.stack.dir;
  }
  get broker() {
    return this.stack.broker;
  }
  get server() {
    return this.stack.server;
  }
  get driver() {
    return this.stack.driver;
  }
  get api() {
    return this.stack.api;
  }
  /** The API of the service `pulsar`. */
  get service() {
    return this.api.service();
  }
  get agentTokenFile() {
    return this.stack.agentTokenFile;
  }
  get agentCacheDir() {
    return String(this.broker.settings['beamgate.cache.dir']);
  }

  async start({ start = true, ...options }: HarnessOptions) {
    this.stack = await Stack.create({
      dir: await mkdtemp(join(tmpdir(), 'beamgate-test-')),
      version: VERSION,
      ...options,
      settings: { 'beamgate.audit.fold.window.ms': 200, ...options.settings },
    });
    const started = start ? this.broker.start() : undefined;
    [this.root] = await Promise.all([this.stack.admin(BROKER_ROLE), started]);
  }

  /** Replaces what was applied before, waits until it is enforced, and gives the revision. */
  async apply(set: string | object, { wait = true } = {}) {
    const { revision } = await this.service.apply({
      source: 'test',
      set: typeof set === 'string' ? parse(set) : set,
    });
    if (wait) await this.enforced();
    return revision;
  }

  async setMode(mode: Mode | 'inherit', tenant?: string) {
    await this.service.setMode({ mode, tenant, confirm: true });
    await this.enforced();
  }

  enforced() {
    return this.stack.enforced();
  }

  namespace(name: string) {
    return this.stack.namespace(name);
  }

  subscription(topic: string, name: string) {
    return this.stack.subscription(topic, name);
  }

  /** A Java client, by default of the first broker. One made in a test is closed after it. */
  async client(...args: Parameters<Stack['client']>) {
    return this.#track(await this.stack.client(...args));
  }

  async admin(...args: Parameters<Stack['admin']>) {
    return this.#track(await this.stack.admin(...args));
  }

  /** Closes the clients and admins that this test has made. */
  async closeClients() {
    await Promise.all(this.#clients.splice(0).map((client) => client.close()));
  }

  /** Leaves the clients made so far open until the end. */
  keepClients() {
    this.#clients = [];
  }

  /** Calls a REST route as it is spelled. A body is sent as JSON. */
  async rest(
    who: string | { token: string } | undefined,
    method: string,
    path: string,
    options: { url?: string; body?: unknown; headers?: Record<string, string> } = {},
  ) {
    const token = typeof who === 'string' ? await this.broker.tokens.mint(who) : who?.token;
    const response = await fetch((options.url ?? this.broker.webUrl) + path, {
      method,
      body: JSON.stringify(options.body),
      headers: {
        'content-type': 'application/json',
        ...(token && { authorization: `Bearer ${token}` }),
        ...options.headers,
      },
    });
    return { status: response.status, text: await response.text() };
  }

  proxy(options?: Partial<ProxyOptions>) {
    return this.stack.proxy(options);
  }

  relay(url: string, from?: string) {
    return this.stack.relay(url, from);
  }

  /** Starts a second broker under the same service: `broker-2`, and so on. */
  async addBroker({ start = true, ...options }: Partial<BrokerOptions> & { start?: boolean } = {}) {
    const broker = await this.stack.createBroker(options);
    if (start) await broker.start();
    return broker;
  }

  /** All matching events that have reached the server, newest first. */
  async audit(filter: AuditFilter = {}) {
    const events: AuditEvent[] = [];
    for await (const page of this.service.audit.pages(filter)) events.push(...page);
    return events;
  }

  cli(...args: string[]) {
    return this.server.cli(...args);
  }

  #track<T extends Client | Admin>(client: T) {
    this.#clients.push(client);
    return client;
  }
}

/** Gives the enclosing file or `describe` a harness. Its folder is kept if a test fails. */
export function useHarness(options: HarnessOptions | (() => Promise<HarnessOptions>) = {}) {
  const h = new Harness();
  let failed = false;
  beforeAll(async () => h.start(typeof options === 'function' ? await options() : options));
  beforeEach(({ onTestFailed }) => {
    h.keepClients();
    onTestFailed(() => {
      failed = true;
    });
  });
  afterEach(() => h.closeClients());
  afterAll(async () => {
    if (!h.stack) return;
    await h.stack.stop();
    if (failed || !h.root) console.error(`The logs are in ${h.dir}`);
    else await rm(h.dir, { recursive: true, force: true });
  });
  return h;
}

/** Asserts that the broker said "not authorized", and that nothing else went wrong. */
export async function expectRefused(call: Promise<unknown>, what = 'the call') {
  const error = await call.then(
    () => expect.fail(`${what} was allowed`),
    (thrown) => thrown,
  );
  if (!error?.refused) throw error;
}

/** Asserts that a new message gets from one to the other. Older ones are passed over. */
export async function expectDelivery(producer: Producer, consumer: Consumer) {
  // One that was cut off may still hold messages, which it cannot acknowledge until it is back.
  await vi.waitUntil(() => consumer.connected(), { timeout: 60_000 });
  const text = randomUUID();
  await producer.send(text);
  for (;;) {
    const message = (await consumer.receive()) ?? expect.fail('the message did not arrive');
    await consumer.acknowledge(message);
    if (message.text === text) return;
  }
}
