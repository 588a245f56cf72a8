import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { decodeJwt } from 'jose';
import { describe, expect, test } from 'vitest';
import { tokenId } from '../../src/oidc/index.ts';
import {
  agentReport,
  allow,
  attach,
  attachedTo,
  expectCutOff,
  expectUndisturbed,
  metric,
  metricLines,
} from './agent-probes.ts';
import { useBrokerWithIssuer } from './cut-off-setup.ts';
import { expectDelivery, expectRefused } from './harness.ts';

const { h, startProxy, tokenOf } = useBrokerWithIssuer();

const cutOffsOf = (user: string) => h.audit({ user, kind: 'cut-off' });

async function revoke(...args: string[]) {
  const { code, stdout } = await h.cli('revoke', ...args, '--wait', '--json');
  expect(code).toBe(0);
  return JSON.parse(stdout);
}

describe('a change', () => {
  test('cuts off whom it refuses by the time apply --wait returns, and nobody else', async () => {
    await h.apply({ policies: [allow(['ann', 'bob'])] });
    const ann = await attach(await h.client('ann'), 'shared', 'ann');
    const bob = await attach(await h.client('bob'), 'shared', 'bob');
    const file = join(h.dir, 'denial.json');
    const denial = { name: 'no', deny: ['all'], subjects: ['user:ann'], resources: ['public'] };
    await writeFile(file, JSON.stringify({ policies: [denial] }));

    const { stdout } = await h.cli('apply', '-f', file, '--yes', '--wait');

    expect(stdout).toContain('Applied by 1 agent');
    expect(await attachedTo(h, 'shared')).toBe(2);
    await expectCutOff(ann);
    await expectUndisturbed(bob);
    const event = {
      reason: 'denied',
      policy: 'no',
      resource: 'persistent://public/default/shared',
    };
    await expect.poll(() => cutOffsOf('ann')).toMatchObject([event, event]);

    await h.service.policies.delete('no');
    await expectDelivery(ann.producer, ann.consumer);
  });

  test('takes one subscription, and leaves the others on the same connection', async () => {
    await h.apply({ policies: [allow(['cy'])] });
    const client = await h.client('cy');
    const kept = await attach(client, 'split', 'billing');
    const lost = await client.subscribe('split', 'audit');

    await h.apply({
      policies: [
        allow(['cy'], { allow: ['produce'] }),
        allow(['cy'], { name: 'billing', allow: ['consume'], subscriptions: ['billing'] }),
      ],
    });

    await expect.poll(() => lost.connected()).toBe(false);
    await expectUndisturbed(kept);
  });

  test('of a group reaches partitions, non-persistent topics and readers', async () => {
    const policies = [allow(['team'], { subjects: ['group:team'] })];
    await h.apply({ groups: { team: ['di'] }, policies });
    await h.root.call('topics.createPartitionedTopic', 'parts', 2);
    const client = await h.client('di');
    const partitioned = await attach(client, 'parts', 'di');
    const fleeting = await attach(client, 'non-persistent://public/default/fleeting', 'di');
    const reader = await client.reader('parts-partition-0');

    await h.apply({ groups: { team: ['someone-else'] }, policies });

    expect(await attachedTo(h, 'parts-partition-0')).toBe(0);
    expect(await attachedTo(h, 'parts-partition-1')).toBe(0);
    await Promise.all([expectCutOff(partitioned), expectCutOff(fleeting)]);
    await expect.poll(() => reader.connected()).toBe(false);
  });

  test('reaches a client behind a proxy, and spares the others there', async () => {
    await h.apply({ policies: [allow(['ed', 'flo'])] });
    const url = (await startProxy()).serviceUrl;
    const ed = await attach(await h.client('ed', { url }), 'proxied', 'ed');
    const flo = await attach(await h.client('flo', { url }), 'proxied', 'flo');

    await h.apply({ policies: [allow(['flo'])] });

    await expectCutOff(ed);
    await expectUndisturbed(flo);
  });

  test('reaches a producer that was queuing for exclusive access', async () => {
    await h.apply({ policies: [allow(['gil', 'hal'])] });
    const config = { accessMode: 'WaitForExclusive' };
    const holder = await (await h.client('gil')).producer('exclusive', { config });
    const queuing = (await h.client('hal')).producer('exclusive', { config }).catch(() => {});
    await expect.poll(() => h.audit({ user: 'hal', operation: 'topic.PRODUCE' })).not.toEqual([]);

    await h.apply({ policies: [allow(['gil'])] });
    await holder.close();
    await queuing;

    await expect.poll(() => cutOffsOf('hal')).toHaveLength(1);
    await expect.poll(() => attachedTo(h, 'exclusive')).toBe(0);
  });
});

test('a policy that ends cuts off with no new snapshot', async () => {
  await h.apply({ policies: [allow(['ida'])] });
  const ida = await attach(await h.client('ida'), 'ending', 'ida');
  const end = Date.now() + 1500;

  const validUntil = new Date(end).toISOString();
  const revision = await h.apply({ policies: [allow(['ida'], { validUntil })] });

  await expectCutOff(ida);
  await expect.poll(() => cutOffsOf('ida')).toMatchObject([{ revision }, { revision }]);
  for (const { time } of await cutOffsOf('ida')) expect(time).toBeGreaterThanOrEqual(end);
});

describe('beamgate revoke', () => {
  test('stops a user whatever the policies say, and can be undone', async () => {
    await h.apply({ policies: [allow(['jo'])] });
    const client = await h.client('jo');
    const jo = await attach(client, 'revoked', 'jo');

    const { id, rollout } = await revoke('user', 'jo');

    expect(rollout.applied).toEqual(['broker-1']);
    expect(await attachedTo(h, 'revoked')).toBe(0);
    await expectCutOff(jo);
    await expectRefused(client.producer('revoked'));
    await revoke('undo', id);
    await expectDelivery(jo.producer, jo.consumer);
  });

  test("stops one token, and leaves its user's others", async () => {
    await h.apply({ policies: [allow(['kim'])] });
    const token = await tokenOf('kim');
    const leaked = await attach(await h.client({ token }), 'tokens', 'leaked');
    const other = await attach(await h.client({ token: await tokenOf('kim') }), 'tokens', 'other');

    await revoke('token', '--id', tokenId(token));

    await expectCutOff(leaked);
    await expectUndisturbed(other);
    const event = { reason: 'revoked', token: tokenId(token) };
    await expect.poll(() => cutOffsOf('kim')).toMatchObject([event, event]);
  });

  test("stops a user's tokens issued before a time", async () => {
    await h.apply({ policies: [allow(['lu'])] });
    const token = await tokenOf('lu');
    const earlier = await attach(await h.client({ token }), 'issued', 'earlier');
    const time = (Number(decodeJwt(token).iat) + 1) * 1000;
    await expect.poll(() => Date.now()).toBeGreaterThan(time);
    const later = await attach(await h.client({ token: await tokenOf('lu') }), 'issued', 'later');

    await revoke('user', 'lu', '--issued-before', new Date(time).toISOString());

    await expectCutOff(earlier);
    await expectUndisturbed(later);
  });

  test('names an agent that has not applied it in time', async () => {
    h.broker.signal('SIGSTOP');
    const { code, stdout } = await h
      .cli('revoke', 'user', 'max', '--wait', '--timeout', '1s')
      .finally(() => h.broker.signal('SIGCONT'));

    expect(stdout).toContain('Not applied in time by: broker-1');
    expect(code).toBe(1);
  });

  test('says that it cannot reach a superuser, who is cut off on ceasing to be one', async () => {
    const superUsers = async (roles: string[]) => {
      await h.root.call('brokers.updateDynamicConfiguration', 'superUserRoles', roles.join());
      await expect
        .poll(() => agentReport(h))
        .toMatchObject({ superUserRoles: roles, cutOff: true });
    };
    await superUsers(['broker', 'ned']);
    const ned = await attach(await h.client('ned'), 'super', 'ned');

    const { code, stdout } = await h.cli('revoke', 'user', 'ned', '--wait', '--json');

    expect(code).toBe(1);
    expect(JSON.parse(stdout).limits).toEqual([
      expect.stringContaining('`ned` is in `superUserRoles` on broker-1'),
    ]);
    await expectUndisturbed(ned);
    await superUsers(['broker']);
    await expectCutOff(ned);
    const changes = (await h.api.journal()).filter(({ detail }) => /superUserRoles/.test(detail));
    expect(changes.filter(({ detail }) => detail.includes('ned'))).toHaveLength(2);
  });
});

test('costly clients hold up neither a revocation nor another tenant, and are all decided', async () => {
  const EACH = 150;
  const topic = `costly/all/${'a'.repeat(150)}`;
  const reading = (subscriptions: string[]) =>
    allow(['oz'], { allow: ['consume'], resources: ['costly'], subscriptions });
  // These match no topic, and take most of a decision's steps to find that out.
  const resources = Array.from({ length: 100 }, (_, i) => `costly/all/*${'?'.repeat(70)}x${i}*`);
  const slow = { name: 'slow', deny: ['consume'], subjects: ['user:oz'], resources };
  await h.namespace('costly/all');
  await h.apply({ policies: [allow(['quin', 'ray']), reading(['*'])] });
  const client = await h.client('oz');
  const names = Array.from({ length: EACH }, (_, i) => [`kept-${i}`, `lost-${i}`]).flat();
  await Promise.all(names.map((name) => client.subscribe(topic, name)));
  await attach(await h.client('quin'), 'beside', 'quin');
  await attach(await h.client('ray'), 'beside', 'ray');

  await h.apply({ policies: [allow(['ray']), reading(['kept-*']), slow] }, { wait: false });
  await h.service.revocations.create({ kind: 'user', user: 'ray' });

  await expect
    .poll(() => agentReport(h))
    .toMatchObject({ status: 'behind', problem: expect.stringContaining('in tenant costly') });
  let strangers = 0;
  await expect
    .poll(
      async () => {
        await h.service.revocations.create({ kind: 'user', user: `stranger-${strangers++}` });
        return (await agentReport(h))?.cutOffUnfinished;
      },
      { timeout: 150_000 },
    )
    .toBeUndefined();
  expect(await attachedTo(h, topic)).toBe(EACH);
  await expect.poll(() => cutOffsOf('oz')).toHaveLength(EACH);
  const lastOf = async (user: string) => Math.max(...(await cutOffsOf(user)).map((it) => it.time));
  for (const user of ['quin', 'ray']) {
    expect(await cutOffsOf(user)).toHaveLength(2);
    expect(await lastOf(user)).toBeLessThan(await lastOf('oz'));
  }

  await revoke('user', 'oz');
  expect(await attachedTo(h, topic)).toBe(0);
});

test("the broker's own metrics show the agent's state, and name nobody", async () => {
  await h.apply({ policies: [allow(['pat'])] });
  await attach(await h.client('pat'), 'measured', 'pat');
  const cutOffs = await metric(h.broker, 'beamgate_cut_offs_total');
  const refusals = () => metric(h.broker, 'beamgate_decisions_total', 'reason="not-allowed"');
  const before = await refusals();

  const revision = await h.apply({ policies: [] });

  expect(await metric(h.broker, 'beamgate_snapshot_revision')).toBe(revision);
  expect(await metric(h.broker, 'beamgate_snapshot_age_seconds')).toBeLessThan(60);
  expect(await metric(h.broker, 'beamgate_cut_off_active')).toBe(1);
  expect(await metric(h.broker, 'beamgate_cut_offs_total')).toBe(cutOffs + 2);
  await expect.poll(refusals).toBeGreaterThan(before);
  expect((await metricLines(h.broker)).join()).not.toMatch(/pat\b|public|measured/);
});
