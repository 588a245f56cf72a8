import { join } from 'node:path';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { BROKER_ROLE, startIssuer } from '../../src/sandbox/index.ts';
import { writeProperties } from '../../src/sandbox/properties.ts';
import {
  accept,
  button,
  expectText,
  field,
  hasChromium,
  link,
  openTab,
} from '../console/browser.ts';
import { startReceiver } from '../server/receiver.ts';
import { temporaryDirectory } from '../store/databases.ts';
import { expectDelivery, expectRefused, useHarness } from './harness.ts';

const TOPIC = 'sales/orders/placed';

describe.skipIf(!hasChromium)('the console', async () => {
  const issuer = await startIssuer({
    people: {
      ada: { groups: ['platform'] },
      sam: { groups: ['sales'] },
      dev: { groups: ['staff'] },
      eve: {},
    },
  });
  afterAll(() => issuer.stop());

  const h = useHarness(async () => {
    const config = join(temporaryDirectory(), 'oidc.conf');
    await writeProperties(config, issuer.brokerSettings);
    return {
      serverArguments: ['--oidc-config', config, '--oidc-client-id', issuer.webApp.clientId],
      serverEnv: { BEAMGATE_OIDC_CLIENT_SECRET: issuer.webApp.clientSecret },
    };
  });

  beforeAll(async () => {
    issuer.redirectUris.push(`${h.server.url}/api/v1/session/callback`);
    await h.api.members.set('token-group:platform', { role: 'administrator' });
    await h.api.members.set('token-group:sales', { role: 'owner', tenants: ['sales'] });
    await h.namespace('sales/orders');
    await h.subscription(TOPIC, 'witness');
  });

  async function signIn(person: string, path: string) {
    const page = await openTab(h.server.url);
    await page.goto(path);
    await link(page, 'Continue with single sign-on').click();
    await button(page, person).click();
    return page;
  }

  test("an owner finds a client's refusal, grants it from there, and takes it back", async () => {
    const shop = await h.client('shop');
    await expectRefused(shop.producer(TOPIC));

    const page = await signIn('sam', '/audit?live=1&outcome=refused');
    const refusal = page
      .getByRole('row')
      .filter({ hasText: 'shop' })
      .filter({ hasText: TOPIC })
      .last();
    await link(refusal, 'Grant').click();
    await button(page, 'produce').click();
    await button(page, 'Preview and save').click();
    await expectText(page.getByRole('dialog'), `user:shopgainsproduce${TOPIC}`);
    await accept(page, 'Save');
    await page.getByText('Applied by 1 agent.').waitFor();

    const producer = await shop.producer(TOPIC);
    await expectDelivery(producer, await (await h.client(BROKER_ROLE)).subscribe(TOPIC, 'witness'));
    await expectRefused(shop.subscribe(TOPIC, 'shop'));
    await expectRefused(shop.producer('sales/orders/other'));
    await expect
      .poll(() => h.audit({ user: 'shop', operation: 'topic.PRODUCE', outcome: 'allowed' }))
      .not.toEqual([]);

    // The old refusal is still explained as things stood then.
    const past = await page.context().newPage();
    await past.goto(`/audit?user=shop&outcome=refused&resource=${TOPIC}`);
    await link(past, 'Explain').last().click();
    await expectText(
      past.locator('main [role=status]'),
      'RefusedNo policy allows it.Under revision 0 of 1',
    );
    await link(past, 'Ask as of now').click();
    await expectText(past.locator('main [role=status]'), 'Allowed');
    await past.close();

    await button(page, 'Delete').click();
    await expectText(page.getByRole('dialog'), '1 active client would be cut off');
    await accept(page, 'Delete');
    await expect.poll(() => producer.connected()).toBe(false);
    await expectRefused(shop.producer(TOPIC));
    expect(await h.service.history()).toMatchObject([
      { author: 'user:sam' },
      { author: 'user:sam' },
    ]);
  });

  test('an administrator revokes a user from one of its events, and undoes that', async () => {
    const policy = {
      name: 'till',
      allow: ['produce'],
      subjects: ['user:till'],
      resources: [TOPIC],
    };
    await h.apply({ policies: [policy] });
    const till = await h.client('till');
    const producer = await till.producer(TOPIC);

    const page = await signIn('ada', '/audit?live=1&user=till');
    await page.locator('[data-row]').first().click();
    await link(page, 'Revoke…').click();
    await accept(page, 'Revoke');
    await expect.poll(() => producer.connected()).toBe(false);
    await expectRefused(till.producer(TOPIC));

    await button(page, 'Undo the revocation of till').click();
    await accept(page, 'Undo');
    await h.enforced();
    await till.send(TOPIC, 'back again');
  });

  test("the editor suggests the cluster's own names, once it is connected", async () => {
    const page = await signIn('ada', '/settings');
    await button(page, 'Connect').click();
    await page.getByLabel('Admin URL').fill(h.broker.webUrl);
    await page.locator('[name=token]').fill(await h.broker.tokens.mint(BROKER_ROLE));
    await accept(page, 'Save and test');
    await page.getByText('It works').waitFor();

    await page.goto('/policies/new');
    await field(page, 'Resources').fill('sales/orders/pl');
    await page.getByRole('option', { name: TOPIC }).click();
    await field(page, 'Resources').blur();
    await field(page, 'Subscriptions').click();
    await page.getByRole('option', { name: 'witness' }).click();
    await expectText(page.locator('pre'), `resources: [${TOPIC}]\nsubscriptions: [witness]`);
  });

  test('a developer asks, the owner is told and approves, and the access ends by itself', async () => {
    const chat = await startReceiver();
    await h.api.webhooks.create({
      name: 'chat',
      url: chat.url,
      format: 'slack',
      tenants: ['sales'],
    });
    await h.service.requests.rules.set({
      requesters: ['token-group:staff'],
      longestMs: 86_400_000,
    });
    await h.subscription(TOPIC, 'debug');
    const client = await h.client('dev');
    await expectRefused(client.subscribe(TOPIC, 'debug'));

    const dev = await signIn('dev', '/');
    await button(dev, 'New request').click();
    await dev.getByText('consume', { exact: true }).click();
    await field(dev, 'Resources').fill(TOPIC);
    await field(dev, 'Subscriptions').fill('debug');
    await field(dev, 'Reason').fill('Order 4711 is stuck');
    await accept(dev, 'Send request');
    await expect
      .poll(chat.messages)
      .toMatchObject([{ text: expect.stringContaining('4711 is stuck') }]);

    const sam = await signIn('sam', '/');
    await link(sam, /^Requests ?1 waiting$/).click();
    await link(sam, 'dev').click();
    await button(sam, 'Review and approve').click();
    await button(sam, 'Narrow or shorten…').click();
    await field(sam, 'Duration').fill('25s');
    await accept(sam, 'Preview');
    await expectText(sam.getByRole('dialog'), 'user:devgains');
    await accept(sam, 'Approve');
    await h.enforced();
    const consumer = await client.subscribe(TOPIC, 'debug');
    await expectDelivery(await (await h.client(BROKER_ROLE)).producer(TOPIC), consumer);
    await expectRefused(client.producer(TOPIC));

    await expect.poll(() => consumer.connected()).toBe(false);
    const [{ id, granted }] = (await h.service.requests.list()).items;
    expect(Date.now()).toBeGreaterThanOrEqual(Date.parse(granted.validUntil));
    await expectRefused(client.subscribe(TOPIC, 'debug'));
    await expectText(dev.getByRole('dialog'), 'StatusEnded');
    expect((await h.api.journal({ target: id })).map((it) => `${it.actor} ${it.action}`)).toEqual([
      'server policy.expire',
      'user:sam request.approve',
      'user:dev request.create',
    ]);
    await expect
      .poll(() => h.audit({ user: 'dev' }))
      .toEqual(
        expect.arrayContaining(
          [
            { kind: 'access', allowed: false, revision: granted.revision - 1 },
            { kind: 'access', allowed: true, policy: granted.policy },
            { kind: 'cut-off', subscription: 'debug' },
          ].map((part) => expect.objectContaining(part)),
        ),
      );
  });

  test('an administrator onboards a tenant, in which its team can then work', async () => {
    const credentials = { method: 'token', token: await h.broker.tokens.mint(BROKER_ROLE) };
    await h.service.connection.put({ url: h.broker.webUrl, credentials });
    const page = await signIn('ada', '/tenants');
    await button(page, 'Onboard a tenant').click();
    await field(page, 'Tenant').fill('risk');
    await field(page, 'Owners').fill('user:rita');
    await accept(page, 'Preview');
    await accept(page, 'Onboard');
    await button(page, 'Done').click();
    await expectText(page.getByRole('row'), 'riskuser:ritaEnforceYes1');

    await h.enforced();
    const rita = await h.admin('rita');
    await rita.call('namespaces.createNamespace', 'risk/scores');
    await expectRefused(rita.call('namespaces.createNamespace', 'sales/scores'));
    const { steps } = await h.service.tenants.onboard({ tenant: 'risk', owners: ['user:rita'] });
    expect(steps.map((it) => it.status)).toEqual(Array(3).fill('unchanged'));
  });

  test('somebody without a role is turned back', async () => {
    const page = await signIn('eve', '/');
    await expectText(page.getByRole('alert'), 'You have no server role');
  });
});
