import { join } from 'node:path';
import { beforeAll, describe, expect, test } from 'vitest';
import { LOOPBACK, type PulsarProxy } from '../../../src/sandbox/index.ts';
import { allow, expectUndisturbed } from '../agent-probes.ts';
import { certificateOf, startWithTls } from '../certificates.ts';
import { expectDelivery, expectRefused, type Harness, useHarness } from '../harness.ts';
import { proveSmallest, recipe } from './recipes.ts';

const TOPIC = 'sales/orders/placed';
const BASIC = recipe('Produce and consume');
const PROXY_ROLES = ['proxy', 'super-proxy'];

function signingInByCertificate(h: Harness, role: string) {
  const { brokerServicePortTls, webServicePortTls } = h.broker.settings;
  const { plugin, parameters } = certificateOf(h, role);
  return {
    tlsEnabledWithBroker: true,
    // Left on, this proxy splices its clients' plain bytes into its TLS connections.
    proxyZeroCopyModeEnabled: false,
    brokerServiceURLTLS: `pulsar+ssl://${LOOPBACK}:${brokerServicePortTls}`,
    brokerWebServiceURLTLS: `https://${LOOPBACK}:${webServicePortTls}`,
    brokerProxyAllowedTargetPorts: brokerServicePortTls,
    brokerClientTrustCertsFilePath: join(h.dir, 'trusted.crt'),
    brokerClientAuthenticationPlugin: plugin,
    brokerClientAuthenticationParameters: parameters,
  };
}

describe.for([
  { credentials: 'forwarded', forwardCredentials: true },
  { credentials: 'not forwarded', forwardCredentials: false },
])('with credentials $credentials', ({ forwardCredentials }) => {
  const h = useHarness({
    start: false,
    settings: {
      proxyRoles: PROXY_ROLES.join(),
      superUserRoles: 'broker,super-proxy',
      authenticateOriginalAuthData: forwardCredentials,
    },
  });

  beforeAll(async () => {
    await startWithTls(h, PROXY_ROLES);
    await h.namespace('sales/orders');
    await h.subscription(TOPIC, 'billing-eu');
  });

  // Only by certificate does a proxy show its role on REST; by token it passes for its client.
  describe.for(
    PROXY_ROLES.map((role) => ({
      role,
      by: (role === 'proxy') === forwardCredentials ? 'token' : 'certificate',
    })),
  )('behind $role, which signs in by $by', ({ role, by }) => {
    let proxy: PulsarProxy;
    const client = (user: string) => h.client(user, { url: proxy.serviceUrl });
    const admin = (user: string) => h.admin(user, { url: proxy.webUrl });

    beforeAll(async () => {
      const settings = by === 'certificate' ? signingInByCertificate(h, role) : {};
      proxy = await h.proxy({ role, forwardCredentials, settings });
      return () => proxy.kill();
    });

    test("the client's own policies decide on the binary protocol", async () => {
      await proveSmallest(h, BASIC, async () => {
        const consumer = await (await client('billing')).subscribe(TOPIC, 'billing-eu');
        await expectDelivery(await (await client('shop')).producer(TOPIC), consumer);
      });
      await expectRefused((await client('billing')).subscribe(TOPIC, 'audit'));
      await expectRefused((await client('billing')).producer(TOPIC));
    });

    test('and for a pattern, which lists the namespace', async () => {
      await h.subscription('sales/orders/eu-north', 'billing');
      await proveSmallest(h, recipe('Pattern subscriptions'), async () =>
        (await client('billing')).subscribe({ pattern: 'sales/orders/eu-.*' }, 'billing'),
      );
    });

    test('and on REST', async () => {
      const policies = BASIC.filter(({ subscriptions }) => subscriptions);
      await proveSmallest(h, policies, async () =>
        (await admin('billing')).call('topics.resetCursor', TOPIC, 'billing-eu', 0),
      );
      await expectRefused(
        (await admin('billing')).call('topics.deleteSubscription', TOPIC, 'audit'),
      );
    });

    test("the proxy's standing never passes to its client", async () => {
      const mallory = await admin('mallory');
      const calls = [
        () => mallory.call('tenants.createTenant', role, { allowedClusters: ['standalone'] }),
        () => mallory.call('namespaces.createNamespace', `sales/${role}`),
        // Decided by "superuser?" alone, and by "superuser or tenant admin?" alone.
        () => mallory.call('namespaces.unload', 'public/default'),
        () => mallory.call('namespaces.setProperty', 'sales/orders', 'owner', 'mallory'),
      ];
      await h.apply({ policies: [] });
      for (const call of calls) await expectRefused(call(), String(call));

      const policy = {
        name: 'boss',
        allow: ['admin'],
        subjects: ['user:mallory'],
        clusters: ['standalone'],
      };
      await h.apply({ policies: [policy] });
      for (const call of calls) await call();
    });

    test('a client stays attached when Pulsar checks its consumers again', async () => {
      const start = Date.now();
      await h.apply({ policies: BASIC });
      const consumer = await (await client('billing')).subscribe(TOPIC, 'billing-eu');
      const producer = await (await client('shop')).producer(TOPIC);
      const checks = async () =>
        (await h.audit({ user: role, operation: 'topic.CONSUME', since })).length;
      await expect
        .poll(() => h.audit({ user: 'shop', operation: 'topic.PRODUCE', since: start }))
        .not.toEqual([]);
      const since = Date.now();

      await h.root.call('namespaces.setMaxProducersPerTopic', 'sales/orders', (since % 1000) + 100);

      await expect.poll(checks).toBeGreaterThan(0);
      await expectUndisturbed({ producer, consumer });
    });

    test('a client cannot name another in its place', async () => {
      await h.apply({ policies: [allow([role], { resources: ['sales'] })] });
      const stats = `/admin/v2/persistent/${TOPIC}/stats`;
      for (const other of ['broker', '__websocket_dummy_original_principle']) {
        const headers = { 'x-original-principal': other };
        const { status } = await h.rest('mallory', 'GET', stats, { url: proxy.webUrl, headers });
        expect(status).toBeOneOf([401, 403]);
      }
    });

    test("the audit trail names the client, and not the proxy's address", async () => {
      const user = `visitor-behind-${role}`;
      await expectRefused((await client(user)).producer(TOPIC));
      await expectRefused((await admin(user)).call('topics.getStats', TOPIC));
      await expect.poll(async () => (await h.audit({ user })).length).toBeGreaterThanOrEqual(2);
      for (const event of await h.audit({ user })) expect(event).not.toHaveProperty('address');
    });
  });
});
