import type { Locator, Page } from 'playwright-core';
import { describe, expect, test } from 'vitest';
import { allow, protocolClient, serve } from '../server/fixture.ts';
import { sqliteHome } from '../store/databases.ts';
import {
  accept,
  accessibilityFaults,
  button,
  expectText,
  field,
  hasChromium,
  link,
  openTab,
  settled,
} from './browser.ts';
import { expectReadable } from './looks.ts';

const server = await serve(await sqliteHome());
const DAY = 86_400_000;
const LONG = `long-${'0123456789'.repeat(9)}`;

async function open(path: string, set: object = {}, expected?: RegExp) {
  const service = await server.newService();
  await service.apply({ set });
  const page = await openTab(server.url, { token: server.token, expected });
  await page.goto(`/in/${service.name}${path}`);
  return { service, page, dialog: page.getByRole('dialog') };
}

const focused = (element: Locator) => element.and(element.page().locator(':focus')).waitFor();

/** Holds back the page's writes to a path until `release`, and counts them. */
async function slow(page: Page, path: string) {
  const held = { count: 0, release() {} };
  const released = new Promise<void>((resolve) => (held.release = resolve));
  await page.route(`**${path}`, async (route) => {
    if (route.request().method() === 'POST') {
      held.count++;
      await released;
    }
    await route.continue();
  });
  return held;
}

describe.skipIf(!hasChromium)('a new token', () => {
  test('is issued once, and outlasts Cancel, Enter and Esc', async () => {
    const { page, dialog } = await open('/members');
    const issuing = await slow(page, '/api-tokens');
    await button(page, 'New API token').click();
    await field(page, 'Name').fill('pipeline');
    await field(page, 'Expires').fill('12h');
    await expectReadable(page, 'new-token');
    await button(dialog, 'Issue').evaluate((issue: HTMLElement) => [issue.click(), issue.click()]);
    await expect.poll(() => button(dialog, 'Cancel').isDisabled()).toBe(true);
    await page.keyboard.press('Escape');
    await button(dialog, 'Close').click();
    expect(await dialog.allTextContents()).toEqual([expect.stringContaining('New API token')]);

    issuing.release();
    const secret = await dialog.locator('pre').innerText();
    await dialog.locator(':focus').waitFor();
    await page.keyboard.press('Enter');
    await button(dialog, 'Done').dispatchEvent('click', { detail: 2 });
    await expectText(dialog, secret);
    await expectReadable(page, 'secret');
    await page.keyboard.press('Escape');
    await link(page, 'History').click();
    await expectReadable(page, 'secret-aside');
    await button(page, 'Show the token').click();
    await expectText(dialog, secret);
    expect(await page.evaluate(() => JSON.stringify([sessionStorage, localStorage]))).not.toContain(
      secret,
    );
    await button(dialog, 'Done').click();
    expect(await page.content()).not.toContain(secret);

    expect(issuing.count).toBe(1);
    const issued = (await server.admin.apiTokens.list()).find(({ name }) => name === 'pipeline');
    expect((issued.expiresAt - issued.createdAt) / DAY).toBeCloseTo(0.5, 2);

    await link(page, 'Members and tokens').click();
    await button(page, 'Revoke admin').click();
    await expectText(dialog, 'This decides your own server role');
  });

  test('is shown although the first agent calls and the page that asked for it goes', async () => {
    const service = await server.newService();
    const page = await openTab(server.url, { token: server.token });
    const dialog = page.getByRole('dialog');
    await page.clock.install();
    await page.goto(`/in/${service.name}/`);
    const issuing = await slow(page, '/agent-tokens');
    await button(page, 'Or issue a token here').click();
    await button(dialog, 'Issue').dblclick();
    await protocolClient(server.url, (await service.agentTokens.create('other')).token).sync();
    await page.clock.fastForward(5000);
    await expectText(page.locator('h1'), 'Overview');

    issuing.release();
    const secret = await dialog.locator('pre').first().innerText();
    expect(await protocolClient(server.url, secret).sync()).toBeTypeOf('object');
    expect(issuing.count).toBe(1);
  });
});

describe.skipIf(!hasChromium)('a message', () => {
  test('claims no revision where nothing changed', async () => {
    const { service, page } = await open('/settings', { policies: [allow('a')] });
    await button(page, 'Change the mode of the service').click();
    await accept(page, 'Change the mode');
    await page.getByText('Nothing changed').waitFor();

    await service.revocations.create({ kind: 'user', user: 'eve' });
    await page.goto(`/in/${service.name}/revocations?revoke=1&user=eve`);
    await accept(page, 'Revoke');
    await page.getByText('Nothing changed').waitFor();
    await button(page, 'Undo the revocation of eve').click();
    await accept(page, 'Undo');
    await page.getByText('Saved as revision 3').waitFor();
  });

  test('calls a save a save, after a double click and after a lost answer', async () => {
    const { service, page, dialog } = await open(
      '/policies/edit?policy=a',
      { policies: [allow('a')] },
      /ERR_FAILED/,
    );
    const saving = await slow(page, '/apply');
    await field(page, 'Description').fill('Once');
    await button(page, 'Preview and save').click();
    await button(dialog, 'Save').dblclick();
    saving.release();
    await page.getByText('Saved as revision 2').waitFor();
    expect(saving.count).toBe(1);

    await page.route('**/apply', (route) => route.fetch().then(() => route.abort()));
    await link(page, 'Edit').click();
    await field(page, 'Description').fill('Twice');
    await button(page, 'Preview and save').click();
    await accept(page, 'Save');
    await page.getByText('Your change is there, as of revision 3').waitFor();
    await expectText(dialog.locator('pre'), 'description: Twice');
    expect(await service.history()).toHaveLength(3);
  });

  test('names a field by its label, never by its path in the request', async () => {
    const { page, dialog } = await open('/groups/roles', {}, /status of 400/);
    const title = dialog.getByRole('alert').locator('strong');
    await button(page, 'New role').click();
    await field(page, 'Name').fill('r');
    await field(page, 'Members').fill('group:nobody');
    await button(page, 'Preview and save').click();
    expect(await title.innerText()).toBe('Undefined group nobody');
    await button(dialog, 'Cancel').click();
    await button(dialog, 'Cancel').click();
    await button(dialog, 'Discard').click();

    await link(page, 'Members and tokens').click();
    await button(page, 'New member').click();
    await field(page, 'Name').fill('alice');
    await button(dialog, 'Save').click();
    expect(await title.innerText()).toMatch(/^Name: a member is user:NAME/);
  });
});

describe.skipIf(!hasChromium)('a conflict', () => {
  test('offers to load theirs, and the panel then shows what is stored', async () => {
    const set = { groups: { g: ['alice'] }, policies: [allow('a')] };
    const { service, page, dialog } = await open('/groups?group=g', set);
    await button(page, 'Edit').click();
    await field(page, 'Members').fill('mine');
    await service.groups.amend('g', { add: ['theirs'] });
    await button(page, 'Preview and save').click();
    await button(page, 'Load theirs').waitFor();
    await expectReadable(page, 'conflict');
    await button(page, 'Load theirs').click();
    await expect.poll(() => field(page, 'Members').inputValue()).toBe('alice\ntheirs');
    await button(dialog, 'Cancel').click();
    await expectText(dialog.locator('pre'), 'alice\ntheirs');

    const change = (resource: string) =>
      service.apply({ set: { ...set, policies: [allow('a', resource)] } });
    await page.goto(`/in/${service.name}/policies?policy=a`);
    await expectText(dialog, 'sales/orders');
    await change('hr');
    await button(page, 'Delete').click();
    await button(page, 'Delete anyway').waitFor();
    await button(dialog, 'Cancel').click();
    await expectText(dialog.locator('pre'), 'resources: [hr]');

    await link(page, 'Edit').click();
    await field(page, 'Description').fill('Mine');
    await change('legal');
    await button(page, 'Preview and save').click();
    await button(page, 'Load theirs').click();
    await expectText(page.locator('main pre'), 'resources: [legal]');
    await expect.poll(() => field(page, 'Description').inputValue()).toBe('');
  });
});

describe.skipIf(!hasChromium)('Esc', () => {
  test('leaves a filter, closes only the top layer, and asks before it drops what was typed', async () => {
    const { page, dialog } = await open('/audit', { policies: [allow('a')] });
    for (const label of ['User', 'Outcome', 'Period']) {
      await field(page, label).press('Escape');
      expect(await page.locator(':focus').count(), label).toBe(0);
    }

    await link(page, 'Policies').click();
    await link(page, 'a').click();
    await button(dialog, 'Delete').waitFor();
    await page.keyboard.press('ControlOrMeta+k');
    await focused(field(page, 'A page, a policy or a user'));
    await page.keyboard.press('Escape');
    await expect.poll(() => dialog.count()).toBe(1);

    await button(dialog, 'Delete').click();
    await field(page, 'Reason').fill('A long story');
    await page.keyboard.press('Escape');
    await button(page, 'Keep editing').click();
    expect(await field(page, 'Reason').inputValue()).toBe('A long story');
    await page.keyboard.press('Escape');
    await button(page, 'Discard').click();
    await link(dialog, 'Duplicate').waitFor();
  });
});

describe.skipIf(!hasChromium)('on a phone', () => {
  test('the menu closes after any choice', async () => {
    const { page } = await open('/history');
    await page.setViewportSize({ width: 400, height: 900 });
    const menu = page.getByRole('navigation', { name: 'Pages' });
    const choices = [
      () => link(page, 'History').click(),
      () => link(page, 'Beamgate').click(),
      async () => {
        await button(page, /^Go to…/).click();
        await page.getByRole('option', { name: 'Settings' }).click();
      },
      async () => {
        await button(page, /^token:admin/).click();
        await page.getByRole('menuitem', { name: 'Dark' }).click();
      },
      () => page.keyboard.press('Escape'),
    ];
    for (const choose of choices) {
      await button(page, 'Menu').click();
      await menu.waitFor();
      await choose();
      await menu.waitFor({ state: 'hidden' });
    }
  });

  test('as on a desk, long names are shown whole', async () => {
    const policy = allow(LONG, `sales/orders/${LONG}`, { subjects: [`user:${LONG}`] });
    const { service, page } = await open(`/policies/edit?policy=${LONG}`, { policies: [policy] });
    await field(page, 'Valid until').fill('30d');
    const pill = await page
      .locator('form')
      .getByText(`user:${LONG}`, { exact: true })
      .boundingBox();
    expect(pill.width).toBeGreaterThan(pill.height);
    await expectReadable(page, 'long-editor');
    await settled(page);
    expect(await accessibilityFaults(page)).toEqual([]);
    await page.keyboard.press('ControlOrMeta+k');
    await field(page, 'A page, a policy or a user').fill('long');
    await page.getByRole('option', { name: LONG }).click({ trial: true });
    await expectReadable(page, 'long-palette');
    await page.getByRole('option', { name: LONG }).click();
    await button(page, 'Discard').click();
    await link(page, 'What it decided').click();
    await button(page, /^Remove filter/).waitFor();
    await expectReadable(page, 'long-filter');

    const token = 'ab'.repeat(32);
    await service.revocations.create({ kind: 'token', token });
    await link(page, 'Revocations').click();
    await expectText(page.locator('tbody'), token);
    await expectReadable(page, 'long-revocation');
  });
});
