// One cluster of two brokers, on its way from one agent to two and back to one broker.
import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { beforeAll, expect, test } from 'vitest';
import { PULSAR_AUTHORIZER } from '../../src/pulsar/providers.ts';
import type { Broker } from '../../src/sandbox/index.ts';
import { allow, attach, expectCutOff, expectUndisturbed } from './agent-probes.ts';
import { topicOn, useCluster } from './use-cluster.ts';

const h = useCluster();
let second: Broker;

const statuses = async () => (await h.service.agents.list()).map(({ status }) => status);
const revoke = (user: string, timeout = '60s') =>
  h.cli('revoke', 'user', user, '--wait', '--timeout', timeout);

beforeAll(async () => {
  second = await h.addBroker({ settings: { authorizationProvider: PULSAR_AUTHORIZER } });
  await h.apply({ policies: [allow(['ann', 'bob'])] }, { wait: false });
  await h.service.setMode({ mode: 'shadow', confirm: true });
  await h.service.rollout();
  for (const role of ['ann', 'bob']) {
    const actions = ['produce', 'consume'];
    await h.root.call('namespaces.grantPermissionOnNamespace', 'public/default', role, actions);
  }
});

test('a live broker with no agent fails every gate by name, and keeps its clients', async () => {
  await attach(await h.client('bob'), await topicOn(h, h.broker), 'bob');
  const ann = await attach(await h.client('ann'), await topicOn(h, second), 'ann');
  await expect.poll(() => h.audit({ user: 'bob', operation: 'topic.PRODUCE' })).not.toEqual([]);
  const file = join(h.dir, 'more.json');
  await writeFile(file, JSON.stringify({ policies: [allow(['cy'])] }));

  for (const command of [
    ['shadow', '--fail-on', 'break'],
    ['apply', '-f', file, '--yes', '--wait'],
    ['service', 'mode', 'enforce', '--wait'],
    ['revoke', 'user', 'ann', '--wait'],
    ['doctor'],
  ]) {
    const { code, stdout, stderr } = await h.cli(...command);
    expect(stdout + stderr, command[0]).toContain(second.id);
    expect(code, command[0]).toBe(1);
  }

  await expectUndisturbed(ann);
  expect((await h.cli('agent', 'list')).stdout).toMatch(new RegExp(`${second.id} +unguarded`));
  expect(await (await fetch(`${h.server.url}/metrics`)).text()).toContain(second.id);
});

test('with the agent on both, a revocation reaches both', async () => {
  second.settings.authorizationProvider = h.broker.settings.authorizationProvider;
  await second.restart();
  await h.root.call('namespaces.unload', 'public/default');
  const bob = await attach(await h.client('bob'), await topicOn(h, second), 'bob');

  expect(await revoke('bob')).toMatchObject({
    code: 0,
    stdout: expect.stringContaining('Applied by 2 agents'),
  });

  await expectCutOff(bob);
});

test('a broker that is stopped alarms nobody', async () => {
  await second.stop();
  expect((await revoke('di')).code).toBe(0);
  expect(await h.service.agents.list()).toMatchObject([{}, { status: 'stopped', stopping: true }]);
});

test('one that is killed fails a change until the cluster has dropped it', async () => {
  await second.start();
  await expect.poll(statuses).toEqual(['current', 'current']);
  await expect
    .poll(() => h.service.agents.list())
    .toMatchObject([
      { liveBrokers: expect.arrayContaining([second.id]) },
      { liveBrokers: expect.arrayContaining([second.id]) },
    ]);
  await second.kill();

  expect(await revoke('ed', '1s')).toMatchObject({
    code: 1,
    stdout: expect.stringContaining('broker-2'),
  });

  await expect.poll(statuses).toEqual(['current', 'stopped']);
  expect((await revoke('ed')).code).toBe(0);
});
