// `npm run test:upgrade`: from the latest release to this build, on a cluster that has clients.
import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { beforeAll, describe, expect, test } from 'vitest';
import { cliScript } from '../../src/sandbox/artifacts.ts';
import { agentJar, type Broker } from '../../src/sandbox/index.ts';
import { allow, attach, expectCutOff, mayLookUp } from '../broker/agent-probes.ts';
import { expectDelivery, expectRefused } from '../broker/harness.ts';
import { useCluster } from '../broker/use-cluster.ts';
import { beamgate } from '../server/fixture.ts';

const released = join(process.env.BEAMGATE_RELEASED, 'dist');
const releasedJar = join(released, 'agent', readdirSync(join(released, 'agent'))[0]);

/** Two brokers and a server, all of the release, with a client that must never be refused. */
function useRelease() {
  const h = useCluster({ start: false, serverScript: join(released, 'cli/beamgate.cjs') });
  const brokers: Broker[] = [];
  const revoked: string[] = [];
  let steady: Awaited<ReturnType<typeof attach>>;

  beforeAll(async () => {
    brokers.push(h.broker, await h.addBroker({ start: false }));
    for (const broker of brokers) {
      broker.extraJars = [releasedJar];
      await broker.start();
    }
    await h.apply({ policies: [allow(['steady'], { subjects: ['user:steady', 'user:gone-*'] })] });
    await h.root.call('topics.createPartitionedTopic', 'spread', 4);
    steady = await attach(await h.client('steady'), 'spread', 'steady');
  });

  return {
    h,
    brokers,
    async upgradeBroker(broker: Broker) {
      broker.extraJars = [agentJar()];
      await broker.restart();
    },
    async upgradeServer() {
      h.server.script = cliScript();
      await h.server.restart();
    },
    /** Revokes one more user, sees every revocation hold, and gives what the command said. */
    async revokeAnother() {
      const user = `gone-${revoked.length}`;
      const attached = await attach(await h.client(user), 'spread', user);
      const result = await h.cli('revoke', 'user', user, '--wait');
      revoked.push(user);
      await expectCutOff(attached);
      for (const broker of brokers) {
        for (const name of [...revoked, 'stranger']) {
          expect(await mayLookUp(h, name, 'any', broker)).toBe(false);
        }
      }
      await expectRefused((await h.client(user)).producer('spread'));
      await expectDelivery(steady.producer, steady.consumer);
      expect(await h.audit({ user: 'steady', outcome: 'refused' })).toEqual([]);
      return result;
    },
  };
}

describe('brokers first, as docs/runbooks/upgrade.md says', () => {
  const { h, brokers, upgradeBroker, upgradeServer, revokeAnother } = useRelease();

  test.for([0, 1])(
    'with broker %i upgraded, the released server still reaches both',
    async (at) => {
      await upgradeBroker(brokers[at]);
      expect(await revokeAnother()).toMatchObject({ code: 0 });
    },
  );

  test('the new command says that it cannot work with the released server', async () => {
    const env = { BEAMGATE_URL: h.server.url, BEAMGATE_TOKEN: h.server.adminToken };
    expect(await beamgate(['agent', 'list'], { env })).toMatchObject({
      code: 2,
      stderr: expect.stringContaining('the server is older than this command'),
    });
  });

  test('the new server reaches both too', async () => {
    await upgradeServer();
    await expect.poll(async () => (await h.service.get()).agents.current).toBe(2);
    expect(await revokeAnother()).toMatchObject({ code: 0 });
    expect((await h.audit({ kind: 'lost' })).length).toBe(0);
  });
});

describe('the server first', () => {
  const { h, brokers, upgradeBroker, upgradeServer, revokeAnother } = useRelease();
  const revokeLate = () => h.cli('revoke', 'user', 'gone-late', '--wait', '--timeout', '10s');
  const metrics = async () => (await fetch(`${h.server.url}/metrics`)).text();

  test('opens nothing, and names the brokers that are too old', async () => {
    await revokeAnother();
    await upgradeServer();
    await expect.poll(async () => (await h.service.get()).agents.outdated).toBe(2);
    expect(await revokeLate()).toMatchObject({
      code: 1,
      stdout: expect.stringContaining('too old on: broker-1, broker-2'),
    });
    for (const broker of brokers) {
      expect(await mayLookUp(h, 'steady', 'any', broker)).toBe(true);
      for (const user of ['gone-0', 'stranger']) {
        expect(await mayLookUp(h, user, 'any', broker)).toBe(false);
      }
    }
    expect((await h.cli('agent', 'list')).stdout).toMatch(/broker-1 +outdated/);
    expect(await metrics()).toContain('broker="broker-2",status="outdated"} 1');
  });

  test('until the last of them is upgraded', async () => {
    await upgradeBroker(brokers[0]);
    const { code, stdout } = await revokeLate();
    expect(await mayLookUp(h, 'gone-late', 'any', brokers[0])).toBe(false);
    expect({ code, last: stdout.trim().split('\n').at(-1) }).toEqual({
      code: 1,
      last: 'The agent is too old on: broker-2',
    });

    await upgradeBroker(brokers[1]);
    expect(await revokeAnother()).toMatchObject({ code: 0 });
    expect(await metrics()).not.toContain('broker_trouble{');
  });
});
