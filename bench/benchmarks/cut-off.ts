import assert from 'node:assert/strict';
import { dirname, join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { run as execute } from '../../src/sandbox/child.ts';
import { type Broker, DEFAULT_VERSION, findJava, type Java } from '../../src/sandbox/index.ts';
import { type Benchmark, type Figure, rounded } from '../benchmark.ts';
import { CLIENTS_PER_TOPIC, crowdUsers, gather, policiesFor } from '../crowd.ts';
import { createService, type Service, startBroker, startServer } from '../installation.ts';
import { startJava } from '../java.ts';
import { median, percentile } from '../statistics.ts';

/** The agent walks often until 30 s more than this after a change. Pulsar's default is 60. */
const TOPIC_LOAD_SECONDS = 20;
const ALERT_MS = (TOPIC_LOAD_SECONDS + 30) * 1000;

/** Taking access from a tenth of a broker's clients, and what watching for that costs. */
export const cutOff: Benchmark = async (run) => {
  const [count, policies, warmUps, rounds] = run.quick ? [1000, 100, 0, 1] : [5000, 10_000, 3, 15];
  const users = crowdUsers(count);
  const [leaving, staying] = [users.slice(0, users.length / 10), users.slice(users.length / 10)];
  const [server, driver] = await Promise.all([startServer(run), startJava(run)]);
  const service = await createService(server, 'cut-off', policiesFor(users, policies));
  const settings = { ...service.settings, topicLoadTimeoutSeconds: TOPIC_LOAD_SECONDS };
  const broker = await startBroker(run, 'broker', { settings });
  const topics = run.quick ? 10 : count / CLIENTS_PER_TOPIC;
  const stayers = await gather(driver, broker, staying, topics);
  const leavers = await gather(driver, broker, leaving, topics);
  await stayers.call('attachBoth').get();

  const all: number[][] = [];
  while (all.length < warmUps + rounds) {
    await leavers.call('attachBoth').get();
    all.push(await takeAccess(service, leaving, leavers));
  }
  const delays = all.slice(warmUps).flat();
  const cold = percentile(all[0] ?? [], 100);
  assert.equal(await stayers.call('disconnected').get(), 0, 'other clients were disturbed');
  const latency: Figure = {
    what: `Answer to the disconnect of ${count / 10} among ${rounded(count)} clients, p99`,
    value: percentile(delays, 99),
    unit: 'ms',
    target: { atMost: 250 },
    detail: `median ${median(delays)} ms, slowest ${percentile(delays, 100)} ms; ${cold} ms the first time`,
  };
  if (run.quick) return [latency];

  const calmAt = Date.now() + ALERT_MS;
  await leavers.call('attachBoth').get();
  const alert = await shareOfCore(broker, 10_000);
  await sleep(calmAt - Date.now());
  const calm = await shareOfCore(broker, 10_000);
  return [
    latency,
    { what: 'Share of a core for cut-off, just after a change', value: alert, unit: '%' },
    { what: 'Share of a core for cut-off, idle', value: calm, unit: '%' },
  ];
};

/** Removes users from their group and puts them back. Gives each of their clients' delays. */
async function takeAccess({ api }: Service, users: string[], crowd: Java): Promise<number[]> {
  await api.groups.amend('crowd', { remove: users });
  const answeredAt = Date.now();
  const times = await crowd.call('awaitDisconnects').get<number[]>();
  await crowd.call('detach').get();
  await api.groups.amend('crowd', { add: users });
  await api.rollout();
  return times.map((time) => time - answeredAt);
}

/** The processor time of the agent's cut-off thread over a while, in percent. */
async function shareOfCore(broker: Broker, milliseconds: number): Promise<number> {
  const jcmd = join(dirname(findJava(DEFAULT_VERSION).command), 'jcmd');
  const read = async () => {
    const { stdout } = await execute([jcmd, String(broker.pid), 'Thread.print']);
    const [, used, age] =
      /"beamgate-cut-off".* cpu=([\d.]+)ms elapsed=([\d.]+)s/.exec(stdout) ?? [];
    assert(used && age, 'the broker has no cut-off thread');
    return { used: Number(used), age: Number(age) * 1000 };
  };
  const before = await read();
  await sleep(milliseconds);
  const after = await read();
  return (100 * (after.used - before.used)) / (after.age - before.age);
}
