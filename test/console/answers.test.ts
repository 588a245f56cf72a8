// The console answers the question that was asked, and gives no all-clear without evidence.

import { readFileSync } from 'node:fs';
import type { Locator, Page, Route } from 'playwright-core';
import { describe, expect, test } from 'vitest';
import { allow, deny, enrol, event, serve } from '../server/fixture.ts';
import { sqliteHome } from '../store/databases.ts';
import { button, expectText, field, hasChromium, link, openTab } from './browser.ts';
import { expectReadable } from './looks.ts';

const server = hasChromium && (await serve(await sqliteHome()));

/** A service of its own for one test, with an agent, and a way to open its pages. */
async function workplace(set = {}) {
  const service = await server.newService();
  await service.apply({ set });
  const agent = await enrol(server.url, service);
  async function open(path: string, { token = server.token, expected = undefined } = {}) {
    const page = await openTab(server.url, { token, expected });
    // Time runs as usual, and a test can skip to the next refresh.
    await page.clock.install();
    await page.goto(`/in/${service.name}${path}`);
    return { page, main: page.locator('main') };
  }
  return { service, agent, open };
}

const column = (page: Page, title: string) =>
  page.locator(`td[data-title="${title}"]`).allTextContents();

/** The text of a part of the page, once the time for its next refresh has come. */
async function refreshed(page: Page, part: Locator) {
  await page.clock.fastForward(10_000);
  return part.textContent();
}

async function enter(page: Page, label: string, value: string) {
  await field(page, label).fill(value);
  await field(page, label).press('Enter');
}

describe.skipIf(!hasChromium)('Explain', () => {
  const verdictOn = (page: Page) => page.locator('main [role=status]:has(h2)');

  test("asks with a shadow row's token groups and cluster", async () => {
    const { service, agent, open } = await workplace({
      policies: [
        allow('all'),
        deny('closed', 'sales', { subjects: ['token-group:temps'], clusters: ['east'] }),
      ],
    });
    await service.setMode({ mode: 'shadow', confirm: true });
    const tokenGroups = ['CN=a,O=b', ' spaced ', 'temps'];
    await agent.send([
      event(1, { shadow: false, reason: 'denied', tokenGroups, brokerCluster: 'east' }),
    ]);
    const { page } = await open('/shadow');

    const asked = page.waitForRequest(/\/check$/);
    await link(page, 'Explain').click();
    expect((await asked).postDataJSON().question.tokenGroups).toEqual(tokenGroups);
    await expectText(verdictOn(page), 'Refused');
    await enter(page, 'Token groups', '');
    await expectText(verdictOn(page), 'Allowed');
  });

  test("keeps an event's token when the form is sent again, and when asked as of now", async () => {
    const { service, agent, open } = await workplace({ policies: [allow('all')] });
    const token = 'a'.repeat(64);
    await service.revocations.create({ kind: 'token', token });
    await agent.send([
      event(1, { token, revision: 1 }),
      event(2, { token, revision: 2, allowed: false, reason: 'revoked' }),
    ]);
    const { page } = await open('/audit');

    await link(page, 'Explain').click();
    await expectText(verdictOn(page), 'Refused');
    const asked = page.waitForRequest(/\/check$/);
    await enter(page, 'Address', '10.0.0.1');
    expect((await asked).postDataJSON()).toMatchObject({
      agent: 'broker-1',
      question: { address: '10.0.0.1', token: { id: token } },
    });
    await enter(page, 'Token id', '');
    await expectText(verdictOn(page), 'Allowed');

    await link(page, 'Audit').click();
    await page.getByRole('row', { name: 'Allowed' }).locator('[data-row]').click();
    await link(page.getByRole('dialog'), 'Explain').click();
    await expectText(verdictOn(page), 'Allowed');
    await link(page, 'Ask as of now').click();
    await expectText(verdictOn(page), 'Refused');
  });

  test('goes by the revision of a past time, and says so', async () => {
    const { service, open } = await workplace({ policies: [allow('all')] });
    const [{ time }] = await service.history();
    await expect.poll(() => Date.now()).toBeGreaterThan(time);
    await service.policies.delete('all');
    const { page, main } = await open(
      '/why?user=alice&ask=produce&resource=sales/orders/eu&revision=2',
    );
    await expectText(verdictOn(page), 'Refused');

    await enter(page, 'Time', new Date(time).toISOString());
    await expectText(verdictOn(page), 'Allowed');
    await expectText(main, 'those of revision 1, the latest at that time');
    await enter(page, 'Revision', '2');
    await expectText(verdictOn(page), 'Refused');
    await expectText(main, 'those of revision 2, which the form names');
  });
});

describe.skipIf(!hasChromium)('no all-clear without evidence', () => {
  const lost = (seq: number) => ({
    seq,
    kind: 'lost',
    time: Date.now(),
    count: 4,
    allowed: false,
    reason: 'lost',
  });

  test('in the shadow report, which refreshes itself, or among the services', async () => {
    const { service, agent, open } = await workplace({ policies: [allow('all')] });
    await service.setMode({ tenant: 'sales', mode: 'shadow', confirm: true });
    const { page, main } = await open('/shadow?tenant=slaes');
    await expectText(main, 'No tenant slaes is in shadow or overlay');
    await enter(page, 'Tenant', 'sales');
    await expectText(main, 'No client was seen');
    expect(await column(page, 'If enforced now')).toEqual(['Not known: no client seen']);

    await agent.send([event(1, { shadow: true })]);
    await expect.poll(() => refreshed(page, main)).toContain('The policies agree');
    await agent.send([lost(2)]);
    await expect.poll(() => refreshed(page, main)).toContain('None was found');
    expect(await main.locator('[data-tone=good]').count()).toBe(0);

    await link(page, 'Services').click();
    const modeOf = (name: string) => page.getByRole('row', { name }).locator('[data-title=Mode]');
    await expectText(modeOf(service.name).locator('[data-tone=warn]'), 'Enforce, in part');
    await expectText(modeOf(service.name), 'Shadow in sales');
    await expectText(modeOf('Settings of pulsar').locator('[data-tone=good]'), 'Enforce');
  });

  test('to an owner whose events may be lost, or come from no agent', async () => {
    const { agent, open } = await workplace();
    const { token } = await server.clientAs('owner', { tenants: ['sales'] });
    await agent.send([event(1)]);
    const { page, main } = await open('/', { token });
    const vital = main.locator('dl > div', { hasText: 'Lost events' }).locator('dd');
    await expectText(vital, 'None');

    await agent.sync({ liveBrokers: ['broker-1:8080', 'bare:8080'] });
    await expect.poll(() => refreshed(page, vital)).toBe('Not known');
    await agent.send([lost(2)]);
    await expect.poll(() => refreshed(page, vital)).toBe('4');

    await link(page, 'Audit').click();
    await expectText(page.locator('h1'), 'Audit');
    await expectText(main, 'The audit trail lacks 4 events');
    await expectText(main, 'whose agent is silent or missing');
    await link(page, 'See when').click();
    await expect.poll(() => column(page, 'Outcome')).toEqual(['Lost ×4']);
  });
});

describe.skipIf(!hasChromium)('the live tail', () => {
  test('skips no event in a flood or an outage, and says how far behind it is', async () => {
    const { agent, open } = await workplace();
    await agent.send([event(1, { user: 'early' })]);
    const { page, main } = await open('/audit?live=1', { expected: /ERR_FAILED/ });
    await expectText(main, 'Up to date');

    const feed = /\/events\/feed/;
    await page.route(feed, (route) => route.abort());
    await expectText(main, 'Interrupted');
    // They come late, so they are not the newest.
    const time = Date.now() - 60_000;
    await agent.send(
      Array.from({ length: 2500 }, (_, at) => event(at + 2, { user: `u${at}`, time })),
    );

    const held: Route[] = [];
    await page.route(feed, (route) => held.push(route));
    for (const progress of ['Behind by 1,500 events', 'Behind by 500 events', 'Up to date']) {
      await expect.poll(() => held.length).toBe(1);
      await held.pop().continue();
      await expectText(main, progress);
    }
    await expectText(main, '1–50 of 2,501');
    await link(page, 'Next').click();
    await expectText(main, 'Paused');
    expect(await column(page, 'User')).toEqual(
      Array.from({ length: 50 }, (_, at) => `u${2449 - at}`),
    );
  });
});

describe.skipIf(!hasChromium)('a search', () => {
  test('finds the policies that cover a pasted topic, and those that name exactly a group', async () => {
    const { open } = await workplace({
      groups: { 'team-1': [], 'team-10': [] },
      policies: [
        allow('one', 'sales/*', { subjects: ['group:team-1'] }),
        allow('ten', 'sales/orders/us', { subjects: ['group:team-10'] }),
      ],
    });
    const { page } = await open('/policies');
    await field(page, 'Search words, or paste a topic').fill('persistent://sales/orders/eu');
    await expect.poll(() => column(page, 'Name')).toEqual(['one']);

    await link(page, 'Groups and policy roles').click();
    await link(page, 'team-1').click();
    const users = page.getByRole('region', { name: 'Used by' }).getByRole('link');
    await expect.poll(() => users.allTextContents()).toEqual(['one']);
  });

  test('finds events by operation and subscription, and changes by action and name', async () => {
    const { agent, open } = await workplace();
    const reading = { operation: 'topic.CONSUME', subscription: 'billing' };
    await agent.send([
      event(1, { user: 'writer' }),
      event(2, { ...reading, user: 'other', subscription: 'billing-2' }),
      event(3, { ...reading, user: 'reader' }),
    ]);
    await server.admin.members.set('user:ann', { role: 'auditor' });
    await server.admin.members.set('user:anna', { role: 'auditor' });
    await server.admin.members.remove('user:ann');
    const { page } = await open('/audit');
    await enter(page, 'Operation', 'topic.CONSUME');
    await expect.poll(() => column(page, 'User')).toEqual(['reader', 'other']);
    await enter(page, 'Subscription', 'billing');
    await expect.poll(() => column(page, 'User')).toEqual(['reader']);

    await link(page, 'Administrative changes').click();
    await enter(page, 'Who or what was changed', 'ann');
    await expect.poll(() => column(page, 'Action')).toEqual(['member.remove', 'member.set']);
    await enter(page, 'By whom', 'admin');
    await enter(page, 'Action, such as member', 'member.set');
    await expect.poll(() => column(page, 'Detail')).toEqual(['user:ann as auditor']);
  });
});

describe.skipIf(!hasChromium)('an export', () => {
  async function askForCsv(page: Page) {
    await button(page, 'Export').click();
    await page.getByRole('menuitem', { name: 'CSV' }).click();
  }

  async function csvFrom(page: Page) {
    const [download] = await Promise.all([page.waitForEvent('download'), askForCsv(page)]);
    return readFileSync(await download.path(), 'utf8');
  }

  test('holds every row, as text that Excel reads, or says why it failed', async () => {
    const subjects = ['user:Zoë', ...Array.from({ length: 130 }, (_, at) => `user:u${at}`)];
    const { agent, open } = await workplace({ policies: [allow('all', '=1', { subjects })] });
    await agent.send([event(1, { user: 'Zoë' })]);
    const { page } = await open('/why/who?resource=%3D1', { expected: /ERR_FAILED/ });
    const whoCan = await csvFrom(page);
    await link(page, 'Access review').click();
    await page.getByRole('table', { name: 'Effective access' }).waitFor();
    const review = await csvFrom(page);

    for (const sheet of [whoCan, review]) {
      expect(sheet).toMatch(/^\ufefffinding,subject,/);
      expect(sheet).toMatch(/^"allowed","user:Zoë",.*"'=1"/m);
      expect(sheet.match(/^"allowed"/gm)).toHaveLength(subjects.length);
    }

    await link(page, 'Audit').click();
    await page.getByRole('table', { name: 'Events' }).waitFor();
    expect(await csvFrom(page)).toMatch(/^\ufeffid,time,.*"Zoë"/s);
    await page.route(/\/events\/export/, (route) => route.abort());
    await askForCsv(page);
    await expectText(page.getByRole('alert'), 'The export failedCannot reach the server');
  });
});

describe.skipIf(!hasChromium)('an exact answer', () => {
  const reading = (name, subject, resource) => ({
    name,
    allow: ['consume', 'topic.SKIP'],
    subjects: [subject],
    resources: [resource],
  });

  test('has the readers of something inside, overlaps and single operations', async () => {
    const { open } = await workplace({
      policies: [
        reading('eu', 'user:billing', 'sales/orders/*-eu-*'),
        {
          name: 'pii',
          deny: ['consume'],
          subjects: ['everyone'],
          resources: ['sales/orders/*-pii-*'],
        },
      ],
    });
    const { page, main } = await open('/why/who?resource=sales/orders');
    await expectText(main, 'on sales/orders/*-eu-* & sales/orders/*-pii-*');
    expect(await column(page, 'Access')).toContainEqual(expect.stringContaining('topic.SKIP'));
    await expectReadable(page, 'who-can-inside');
  });

  test('calls a policy redundant, previews a mode, and hints at a slip', async () => {
    const { service, agent, open } = await workplace({
      policies: [
        reading('narrow', 'user:ann', 'sales/orders'),
        reading('all', 'user:ann', 'sales'),
      ],
    });
    const [operation, resource] = ['topic.CONSUME', 'persistent://sales/orders/eu'];
    await agent.send([
      event(1, {
        user: 'ann',
        allowed: true,
        reason: 'allowed',
        policy: 'narrow',
        operation,
        resource,
      }),
    ]);
    const { page, main } = await open('/review?view=redundant');
    await expect.poll(() => column(page, 'Covered by')).toEqual(['all']);
    await expectReadable(page, 'review-redundant');

    await page.goto(`/in/${service.name}/why?user=ann&ask=consume&resource=orders`);
    await expectText(main, 'did you mean sales/orders?');
    await expectReadable(page, 'why-hint');

    await page.goto(`/in/${service.name}/settings`);
    await button(page, 'Set a tenant apart').click();
    await field(page, 'Tenant').fill('sales');
    await expectText(page.getByRole('dialog'), '1 client may be cut off');
    await expectReadable(page, 'mode-preview');
  });
});
