// Console sign-in with the answers that providers give on their default settings. The values are made up.

import { pino } from 'pino';
import { describe, expect, test } from 'vitest';
import { parseOidcSettings } from '../../src/oidc/index.ts';
import { recipe } from '../oidc/recipe.ts';
import { sqliteHome } from '../store/databases.ts';
import { serve } from './fixture.ts';
import { type Answers, CLIENT, startShapedProvider } from './shaped-provider.ts';

const provider = await startShapedProvider();

/** A server under a provider's recipe, whose administrators are the group `platform`. */
async function serveWith(heading: string, more = {}, scope?: string) {
  let log = '';
  const settings = parseOidcSettings({ ...recipe(heading, provider.url), ...more });
  const { url, admin } = await serve({
    ...(await sqliteHome()),
    oidc: { settings, client: { id: CLIENT, scope } },
    trustProxy: ['127.0.0.1'],
    log: pino({}, { write: (line) => (log += line) }),
  });
  await admin.members.set('token-group:platform', { role: 'administrator' });
  return {
    addAuditor: (name: string) => admin.members.set(name, { role: 'auditor' }),
    signIn: (answers: Answers) => provider.signIn(url, answers),
    log: () => log,
  };
}

describe('Keycloak', async () => {
  const { signIn, addAuditor } = await serveWith('Keycloak');
  const idToken = { sub: '7f0c', typ: 'ID', preferred_username: 'alice' };
  const userinfo = { sub: '7f0c', preferred_username: 'alice' };
  const realm_access = { roles: ['platform'] };
  const accessToken = { ...idToken, typ: 'Bearer', aud: 'account', realm_access };

  test('has realm roles in the access token only', async () => {
    expect(await signIn({ idToken, accessToken })).toBe('user:alice as administrator');
  });

  test.each([
    ['about somebody else', { accessToken: { ...accessToken, sub: '0b1e' } }],
    ['for another API', { accessToken: { ...accessToken, aud: 'billing' } }],
    ['of another issuer', { accessToken: { ...accessToken, iss: `${provider.url}/other` } }],
    ['that does not verify', { accessToken, unverifiable: true }],
  ])('an access token %s gives no groups', async (_, answers) => {
    expect(await signIn({ idToken, userinfo, ...answers })).toBe('no-role');
  });

  test("the ID token's name and groups are neither replaced nor added to", async () => {
    await addAuditor('token-group:readers');
    const others = { accessToken, userinfo: { ...userinfo, realm_access } };
    const withRoles = (...roles) => ({ ...idToken, realm_access: { roles } });
    expect(await signIn({ idToken: withRoles('readers'), ...others })).toBe(
      'user:alice as auditor',
    );
    expect(await signIn({ idToken: withRoles('sales'), ...others })).toBe('no-role');
    expect(
      await signIn({ idToken, accessToken: { ...accessToken, preferred_username: 'boss' } }),
    ).toBe('user:alice as administrator');
  });

  test('an ID token for another client signs nobody in', async () => {
    expect(await signIn({ idToken: { ...idToken, aud: 'account' }, accessToken })).toBe('failed');
  });
});

describe('Okta', async () => {
  const { signIn, addAuditor } = await serveWith('Okta');
  const person = (id: string, login: string, claims = {}) => ({
    idToken: { sub: id, preferred_username: login },
    accessToken: { sub: login, uid: id, aud: 'api://default', ...claims },
    userinfo: { sub: id },
  });

  test('names a person by their login, as the API does', async () => {
    const alice = person('00u1', 'alice@acme.example', { groups: ['platform'] });
    expect(await signIn(alice)).toBe('user:alice@acme.example as administrator');
    await addAuditor('user:alice@acme.example');
    expect(await signIn(alice)).toBe('user:alice@acme.example as auditor');
  });

  test('whoever has a role by the ID token keeps that name and that role', async () => {
    await addAuditor('user:00u2');
    const bob = person('00u2', 'bob@acme.example', { groups: ['platform'] });
    expect(await signIn(bob)).toBe('user:00u2 as auditor');
    expect(provider.paths).not.toContain('/userinfo');
  });
});

describe('Cognito', async () => {
  const { signIn } = await serveWith('Amazon Cognito', {}, 'openid email');
  const claims = { sub: 'a4d8', 'cognito:groups': ['platform'] };
  const answers = {
    scopes: ['openid', 'email', 'phone'],
    idToken: { ...claims, token_use: 'id' },
    accessToken: { ...claims, token_use: 'access', client_id: CLIENT },
  };

  test('meets the required `token_use` with its access token', async () => {
    expect(await signIn(answers)).toBe('user:a4d8 as administrator');
    expect(await signIn({ ...answers, unverifiable: true })).toBe('failed');
  });

  test('the log says when the client may not ask for a scope', async () => {
    const { signIn, log } = await serveWith('Amazon Cognito');
    expect(await signIn(answers)).toBe('failed');
    expect(log()).toContain('invalid_scope');
  });
});

describe('Entra', async () => {
  const { signIn, log } = await serveWith('Microsoft Entra ID');
  const idToken = { sub: 'pairwise', oid: '5d2f' };
  const graph = { accessToken: { sub: 'other', oid: '5d2f', aud: '0003' }, unverifiable: true };
  const userinfo = { sub: 'pairwise', email: 'boss@acme.example' };

  test('needs only the ID token, and so no way to Microsoft Graph', async () => {
    const answers = { ...graph, idToken: { ...idToken, roles: ['platform'] } };
    expect(await signIn(answers)).toBe('user:5d2f as administrator');
  });

  test('the log names somebody who has no role', async () => {
    expect(await signIn({ ...graph, idToken, userinfo })).toBe('no-role');
    expect(log()).toContain('`user:5d2f` has no server role');
  });

  test('an address with no word on whether it is verified names nobody', async () => {
    const byEmail = await serveWith('Microsoft Entra ID', { openIDRoleClaim: 'email' });
    await byEmail.addAuditor('user:boss@acme.example');
    expect(await byEmail.signIn({ ...graph, idToken, userinfo })).toBe('failed');
    expect(byEmail.log()).toContain('does not call the address that it gives elsewhere verified');
    expect(
      await byEmail.signIn({ ...graph, idToken, userinfo: { ...userinfo, email_verified: true } }),
    ).toBe('user:boss@acme.example as auditor');
  });
});

describe('Zitadel', async () => {
  const { signIn, log } = await serveWith('Zitadel', { openIDRoleClaim: 'email' });
  const idToken = { sub: '3307', aud: [CLIENT, '2891'], azp: CLIENT };
  const userinfo = {
    sub: '3307',
    email: 'alice@acme.example',
    email_verified: true,
    'urn:zitadel:iam:org:project:<project>:roles': { platform: { 1044: 'acme.example' } },
  };

  test('has the address and the roles at userinfo only', async () => {
    expect(await signIn({ idToken, userinfo })).toBe('user:alice@acme.example as administrator');
  });

  test.each([
    ['is about somebody else', { idToken, userinfo: { ...userinfo, sub: '3308' } }],
    ['calls the address unverified', { idToken, userinfo: { ...userinfo, email_verified: false } }],
    [
      'contradicts an ID token that does',
      { idToken: { ...idToken, email: userinfo.email, email_verified: false }, userinfo },
    ],
  ])('sign-in fails if userinfo %s', async (_, answers) => {
    expect(await signIn(answers)).toBe('failed');
  });

  test('the log says when userinfo cannot be read, and holds no token', async () => {
    expect(await signIn({ idToken })).toBe('failed');
    expect(log()).toContain('userinfo failed: unexpected HTTP response status code');
    expect(log()).not.toMatch(/opaque|eyJ/);
  });
});

describe('claims that are required of a person', async () => {
  const { signIn, addAuditor } = await serveWith('Google');
  await addAuditor('user:alice@example.com');
  const userinfo = {
    sub: '1076',
    email: 'alice@example.com',
    email_verified: true,
    hd: 'example.com',
  };

  test('hold for the console, wherever they come from', async () => {
    const idToken = { sub: '1076' };
    expect(await signIn({ idToken, userinfo })).toBe('user:alice@example.com as auditor');
    expect(await signIn({ idToken, userinfo: { ...userinfo, hd: undefined } })).toBe('failed');
    expect(await signIn({ idToken: { ...idToken, hd: 'other.example' }, userinfo })).toBe('failed');
  });

  test('a verdict on one address does not vouch for another', async () => {
    const idToken = { sub: '1076', email: userinfo.email };
    expect(await signIn({ idToken, userinfo })).toBe('user:alice@example.com as auditor');
    expect(await signIn({ idToken, userinfo: { ...userinfo, email: 'eve@example.com' } })).toBe(
      'failed',
    );
  });
});
