// Which brokers a change has reached, going by what their agents report.
import { expect, onTestFinished, test, vi } from 'vitest';
import { sqliteHome } from '../store/databases.ts';
import { allow, enrol, event, serve } from './fixture.ts';

const server = await serve(await sqliteHome());
const BOTH = ['one:8080', 'two:8080'];

/** A service whose agents, given by their reports, all have its snapshot. */
async function withAgents(reports: Record<string, object>) {
  const service = await server.newService();
  const agents = {};
  for (const [instance, report] of Object.entries(reports)) {
    agents[instance] = await enrol(server.url, service, { instance, ...report });
    await agents[instance].sync();
    await agents[instance].sync();
  }
  const statuses = async () =>
    Object.fromEntries((await service.agents.list()).map((it) => [it.instance, it.status]));
  return { service, statuses, ...agents };
}

/** Makes a change a minute later, which only this agent fetches. */
async function changeLater(service, agent, report = {}) {
  vi.setSystemTime(Date.now() + 60_000);
  onTestFinished(() => void vi.useRealTimers());
  await service.policies.create(allow('later'));
  await agent.sync(report);
  await agent.sync(report);
}

const metrics = async () => (await fetch(`${server.url}/metrics`)).text();

test('a live broker with no agent is named everywhere, and a worker does not stand in for it', async () => {
  const worker = { broker: undefined, liveBrokers: undefined, cutOff: false };
  const { service, statuses, one } = await withAgents({ one: { liveBrokers: BOTH }, worker });
  await one.send([event(1, { shadow: true })]);

  expect(await statuses()).toEqual({ one: 'current', worker: 'current', 'two:8080': 'unguarded' });
  expect(await service.rollout()).toMatchObject({ complete: false, unguarded: ['two:8080'] });
  expect((await service.get()).agents).toMatchObject({ current: 2, unguarded: 1 });
  expect(await metrics()).toContain('broker="two:8080",status="unguarded"} 1');
  expect(JSON.stringify((await service.shadowReport()).caveats)).toContain('two:8080');
});

test('without a broker that has it, a change is not enforced', async () => {
  const none = await withAgents({});
  const { service } = await withAgents({ worker: { broker: undefined, liveBrokers: undefined } });
  expect(await none.service.rollout()).toMatchObject({ complete: false });
  expect(await service.rollout()).toMatchObject({ complete: false, applied: ['worker'] });
});

test.each([
  [{ formats: undefined, broker: undefined }, 'outdated'],
  [{ formats: [0] }, 'outdated'],
  [{ authorizes: false }, 'unguarded'],
  [{ cutOffUnfinished: 'a topic failed' }, 'behind'],
  [{ liveBrokers: undefined }, 'behind'],
])('an agent that reports %j is %s, and only that', async (report, status) => {
  const { service, statuses } = await withAgents({ one: { liveBrokers: BOTH }, two: report });
  expect(await statuses()).toEqual({ one: 'current', two: status });
  expect(await service.rollout(10)).toMatchObject({ complete: false, [status]: ['two'] });
});

test('a silent agent holds a change up until the others no longer list its broker', async () => {
  const cluster = { liveBrokers: BOTH };
  const { service, statuses, one } = await withAgents({ one: cluster, two: cluster });
  await changeLater(service, one);
  expect(await service.rollout(10)).toMatchObject({ complete: false, silent: ['two'] });

  await one.sync({ liveBrokers: ['one:8080'] });

  expect(await statuses()).toEqual({ one: 'current', two: 'stopped' });
  expect(await service.rollout()).toMatchObject({ complete: true });
  expect((await service.get()).agents).toMatchObject({ current: 1, silent: 0 });
});

test('a broker of another cluster with the same name cannot say that one is gone', async () => {
  const { service, statuses, one } = await withAgents({ one: {}, two: {} });
  await changeLater(service, one);
  expect(await statuses()).toEqual({ one: 'current', two: 'silent' });
});

test('an agent that said it was stopping is not missed, unless its broker comes back alone', async () => {
  const { service, statuses, one } = await withAgents({ one: {}, two: { stopping: true } });
  await changeLater(service, one);
  expect(await service.rollout()).toMatchObject({ complete: true });

  await one.sync({ liveBrokers: BOTH });

  expect(await statuses()).toEqual({ one: 'current', two: 'stopped', 'two:8080': 'unguarded' });
});
