// A proxy that serves WebSockets reaches the broker under its own role, with no client.
import { join } from 'node:path';
import { beforeAll, describe, expect, test } from 'vitest';
import { brokerSettings } from '../../../src/client/index.ts';
import { agentJar, atLeast, type PulsarProxy } from '../../../src/sandbox/index.ts';
import { allow, attachedTo } from '../agent-probes.ts';
import { expectRefused, useHarness, VERSION } from '../harness.ts';
import { recipe } from './recipes.ts';
import { openSocket } from './websocket.ts';

const TOPIC = 'sales/orders/placed';
const SOCKETS = { webSocketServiceEnabled: true };

// Earlier brokers do not let a proxy's role connect without a client at all.
describe.skipIf(!atLeast(VERSION, '4.0'))("a proxy's role that is a superuser too", () => {
  const h = useHarness({
    settings: {
      proxyRoles: 'proxy',
      superUserRoles: 'broker,proxy',
      authenticateOriginalAuthData: true,
    },
  });
  const consume = (user: string, proxy: PulsarProxy) =>
    openSocket(h, user, `consumer/persistent/${TOPIC}/${user}`, proxy.webUrl);

  beforeAll(() => h.namespace('sales/orders'));

  test('opens nothing to the users of its WebSockets, and still carries other clients', async () => {
    const proxy = await h.proxy({ settings: SOCKETS });
    await h.apply({ policies: [allow(['shop'], { resources: ['sales'] })] });
    await (await h.client('shop', { url: proxy.serviceUrl })).send(TOPIC, 'secret');

    await expectRefused(consume('stranger', proxy));
    await expectRefused(openSocket(h, 'stranger', `producer/persistent/${TOPIC}`, proxy.webUrl));
    await expect
      .poll(() => h.audit({ user: 'proxy', outcome: 'refused' }))
      .toContainEqual(expect.objectContaining({ reason: 'not-allowed' }));

    await h.apply({ policies: recipe('WebSockets on a proxy') });
    await consume('stranger', proxy);
    const doctor = await h.cli('doctor', '--config', proxy.settingsFile, '--json');
    expect(JSON.parse(doctor.stdout).findings).toContainEqual(
      expect.objectContaining({
        id: 'websocket-proxy',
        problem: expect.stringContaining('proxy-serves-websockets'),
      }),
    );

    await h.apply({ policies: [] });
    expect(await attachedTo(h, TOPIC)).toBe(0);
    await proxy.kill();
  });

  test('with the agent in the proxy, lets each user do what the policies say', async () => {
    const places = {
      serverUrl: h.server.url,
      tokenFile: h.agentTokenFile,
      cacheDir: join(h.dir, 'proxy-cache'),
    };
    const proxy = await h.proxy({
      extraJars: [agentJar()],
      settings: {
        ...SOCKETS,
        ...brokerSettings(places),
        'beamgate.instance': 'proxy-1',
        // A standalone shares its store with nobody. Only mode `shadow` would read it.
        metadataStoreUrl: 'memory:local',
        configurationMetadataStoreUrl: 'memory:local',
      },
    });
    const shop = allow(['shop'], { resources: ['sales'] });
    await h.apply({ policies: [...recipe('WebSockets on a proxy'), ...recipe('WebSocket'), shop] });
    expect(await h.service.rollout()).toMatchObject({ applied: ['broker-1', 'proxy-1'] });

    const wallboard = await consume('wallboard', proxy);
    await (await h.client('shop', { url: proxy.serviceUrl })).send(TOPIC, 'an order');
    expect(await wallboard.receive()).toBe('an order');

    await expectRefused(consume('stranger', proxy));
    await expect
      .poll(() => h.audit({ user: 'stranger' }))
      .toMatchObject([{ allowed: false, agent: 'proxy-1' }]);
    expect((await h.cli('doctor', '--config', proxy.settingsFile)).stdout).not.toMatch(
      /problem (websocket-proxy|no-agent|cut-off)/,
    );

    await expect.poll(() => h.audit({ user: 'wallboard' })).not.toEqual([]);
    expect(await h.service.policies.delete('wallboard-reads-orders')).toMatchObject({
      limits: [expect.stringContaining('`wallboard` opened a WebSocket on proxy-1')],
    });
    expect(await h.cli('revoke', 'user', 'wallboard', '--wait')).toMatchObject({
      code: 1,
      stderr: expect.stringContaining('a WebSocket was opened on proxy-1'),
    });
    await expectRefused(consume('wallboard', proxy));
  });
});
