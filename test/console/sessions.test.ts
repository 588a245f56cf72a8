import type { Locator, Page } from 'playwright-core';
import { afterAll, describe, expect, test } from 'vitest';
import { parseOidcSettings } from '../../src/oidc/index.ts';
import { startIssuer } from '../../src/sandbox/issuer.ts';
import { allow, serve } from '../server/fixture.ts';
import { sqliteHome } from '../store/databases.ts';
import { accept, button, expectText, field, hasChromium, link, openTab } from './browser.ts';
import { expectReadable } from './looks.ts';

const issuer = await startIssuer();
afterAll(() => issuer.stop());
const server = await serve({
  ...(await sqliteHome()),
  trustProxy: ['127.0.0.1'],
  oidc: {
    settings: parseOidcSettings(issuer.brokerSettings),
    client: { id: issuer.webApp.clientId, secret: issuer.webApp.clientSecret },
  },
});
issuer.redirectUris.push(`${server.url}/api/v1/session/callback`);
const { members, session } = server.admin;

const REFUSED = /status of 40[1349]/;
const nextPoll = (page: Page) => page.clock.fastForward(5000);
const stored = (page: Page) => page.evaluate(() => JSON.stringify([sessionStorage, localStorage]));

async function singleSignOn(page: Page, person: string) {
  await link(page, 'Continue with single sign-on').click();
  await button(page, person).click();
}

/** A tab of a person who has just signed in, on a page of a new service with the policy `a`. */
async function signIn(person: string, path: string, { by = `user:${person}` } = {}) {
  issuer.people.set(person, { claims: { groups: [`${person}-team`] } });
  if (by) await members.set(by, { role: 'administrator' });
  const service = await server.newService();
  await service.policies.create(allow('a'));
  const page = await openTab(server.url, { expected: REFUSED });
  page.on('dialog', (warning) => warning.accept());
  await page.clock.install();
  await page.goto(`/in/${service.name}${path}`);
  await singleSignOn(page, person);
  return { page, service, main: page.getByRole('main'), dialog: page.getByRole('dialog') };
}

describe.skipIf(!hasChromium)('a draft', { timeout: 180_000 }, () => {
  test('outlives its session, for its author alone, and still knows what it was based on', async () => {
    const { page, service, main, dialog } = await signIn('ada', '/policies/edit?policy=a');
    await field(page, 'Description').fill('Half a thought');
    await field(page, 'Resources').fill('sales/not-entered');
    await session.end({ user: 'user:ada' });
    await nextPoll(page);
    await expectText(main, 'Your session has ended');
    await expectReadable(page, 'session-ended');

    await page.getByLabel('API token').fill(server.token);
    await button(page, 'Sign in').click();
    expect(await field(page, 'Description').inputValue()).toBe('');
    expect(await stored(page)).not.toContain(server.token);
    await service.apply({ set: { policies: [allow('a', 'hr')] } });
    await button(page, /^token:admin/).click();
    await page.getByRole('menuitem', { name: 'Sign out' }).click();
    await expectText(main, 'You have signed out');

    await page.goto(`/in/${service.name}/policies/edit?policy=a`);
    await singleSignOn(page, 'ada');
    await expectText(main, 'Your unsaved draft is back');
    await expectReadable(page, 'draft-back');
    await button(page, 'Preview and save').click();
    await expectText(dialog, 'token:admin changed this while you had it open');
    await accept(page, 'Save anyway');
    expect((await service.policies.get('a')).value).toMatchObject({
      description: 'Half a thought',
      resources: ['sales/orders', 'sales/not-entered'],
    });
    expect(await stored(page)).not.toContain('Half a thought');
  });

  test('of a group outlives a removed role, and Esc', async () => {
    const { page, service, main } = await signIn('bob', '/groups');
    await button(page, 'New group').click();
    await field(page, 'Name').fill('analysts');
    await field(page, 'Members').fill('alice\ncarol');
    await page.keyboard.press('Escape');
    await button(page, 'Keep editing').and(page.locator(':focus')).waitFor();
    await expectReadable(page, 'discard');
    await page.keyboard.press('Escape');
    await field(page, 'Members').and(page.locator(':focus')).waitFor();

    await members.remove('user:bob');
    await nextPoll(page);
    await expectText(main, 'You signed in as user:bob. You have no server role');
    await members.set('user:bob', { role: 'administrator' });
    await nextPoll(page);
    await page.getByText('Your unsaved draft is back').waitFor();
    await expectReadable(page, 'group-back');
    await button(page, 'Preview and save').click();
    await accept(page, 'Save');
    expect(await service.groups.get('analysts')).toMatchObject({ value: ['alice', 'carol'] });
  });

  test('can be copied after a lowered role, which arrives with one poll', async () => {
    const { page, main } = await signIn('cy', '/policies/new');
    await field(page, 'Name').fill('my-idea');
    await members.set('user:cy', { role: 'auditor' });
    let polls = 0;
    await page.route('**/api/v1/session', (route) => ++polls === 1 && route.continue());
    await nextPoll(page);
    await expectText(main, 'Your role does not reach this page');
    await button(page, 'cy Auditor').waitFor();
    await page.getByText('Your access has changed').waitFor();
    await expectText(main.locator('pre'), 'name: my-idea');
    await expectReadable(page, 'lowered');
    await button(page, 'Discard the draft').click();
    expect(await stored(page)).not.toContain('my-idea');
  });

  test('is asked about by Back after an earlier save, and by Sign out before the session ends', async () => {
    const { page, service, main } = await signIn('dee', '/policies/edit?policy=a');
    await field(page, 'Description').fill('First');
    await button(page, 'Preview and save').click();
    await accept(page, 'Save');
    await link(page, 'Edit').click();
    await field(page, 'Description').fill('Second');
    await page.evaluate(() => history.back());
    await button(page, 'Keep editing').click();

    const signOut = async () => {
      await button(page, 'dee Administrator').click();
      await page.getByRole('menuitem', { name: 'Sign out' }).click();
    };
    await signOut();
    await expectText(page.getByRole('dialog'), 'You have not saved your work on policy a');
    await expectReadable(page, 'sign-out');
    await button(page, 'Stay').click();
    await button(page, 'Preview and save').click();
    await accept(page, 'Save');
    expect((await service.policies.get('a')).value.description).toBe('Second');

    await link(page, 'Edit').click();
    await field(page, 'Description').fill('Third');
    await signOut();
    await button(page, 'Discard and sign out').click();
    await expectText(main, 'You have signed out');
    expect(await stored(page)).not.toContain('Third');
  });
});

describe.skipIf(!hasChromium)('single sign-on', () => {
  test('says why it failed, in words, and keeps the link', async () => {
    const person = 'eve-with-a-very-long-name-0123456789abcdef0123456789abcdef@example.com';
    const { page, service, main } = await signIn(person, '/audit?user=billing', { by: '' });
    await expectText(main, `You signed in as user:${person}. You have no server role`);
    await expectReadable(page, 'no-role');

    const headers = { 'x-forwarded-for': '192.0.2.1', 'x-requested-with': 'beamgate' };
    const guess = () => page.request.post('/api/v1/session', { headers, data: { token: 'x' } });
    await expect.poll(async () => (await guess()).status(), { interval: 1 }).toBe(429);
    await page.setExtraHTTPHeaders({ 'x-forwarded-for': '192.0.2.1' });
    await singleSignOn(page, person);
    await expectText(page.getByRole('alert'), 'Too many sign-ins from your address have failed');

    await page.setExtraHTTPHeaders({});
    await members.set(`user:${person}`, { role: 'auditor' });
    await singleSignOn(page, person);
    expect(await field(page, 'User').inputValue()).toBe('billing');
    expect(page.url()).toBe(`${server.url}/in/${service.name}/audit?user=billing`);
    await expectReadable(page, 'long-account');
  });
});

/** Ticks the box without which the browser does not send the form. */
async function consent(dialog: Locator) {
  expect(await dialog.locator('form:invalid').count()).toBe(1);
  await dialog.getByRole('checkbox').check();
}

describe.skipIf(!hasChromium)('a member', () => {
  test('is not replaced unasked, nor is the role of whoever is signed in taken', async () => {
    const { page, main, dialog } = await signIn('fay', '/members', { by: 'token-group:fay-team' });
    const roleOf = async (name: string) => (await members.list()).find((it) => it.name === name);
    await button(page, 'New member').click();
    await field(page, 'Name').fill('user:gus');
    await button(page, 'Change token-group:fay-team').waitFor();
    await members.set('user:gus', { role: 'owner', tenants: ['sales', 'hr'] });
    await button(dialog, 'Save').click();
    await expectText(dialog, 'user:gus is already a member: Owner of sales, hr');
    expect(await roleOf('user:gus')).toMatchObject({ role: 'owner' });
    await expectReadable(page, 'member-exists');
    await consent(dialog);
    await accept(page, 'Save');
    expect(await roleOf('user:gus')).toMatchObject({ role: 'auditor' });

    await button(page, 'New member').click();
    await field(page, 'Name').fill('user:fay');
    await expectText(dialog, 'This decides your own server role');
    await button(dialog, 'Cancel').click();
    await button(page, 'Remove user:gus').click();
    await accept(page, 'Remove');

    await button(page, 'Remove token-group:fay-team').click();
    await expectText(dialog, 'This decides your own server role');
    await expectReadable(page, 'own-role');
    await consent(dialog);
    await button(dialog, 'Remove').click();
    await expectText(main, 'You signed in as user:fay. You have no server role');
  });
});
