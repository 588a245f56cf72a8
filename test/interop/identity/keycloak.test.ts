// The manual's recipes for Keycloak, with the real one.

import { join } from 'node:path';
import { decodeProtectedHeader } from 'jose';
import { beforeAll, describe, expect, test } from 'vitest';
import { createClient } from '../../../src/client/index.ts';
import { OIDC_PROVIDER, TOKEN_PROVIDER } from '../../../src/sandbox/index.ts';
import { writeProperties } from '../../../src/sandbox/properties.ts';
import { expectDelivery, expectRefused, useHarness } from '../../broker/harness.ts';
import { expectRejected } from '../../broker/oidc/clients.ts';
import { recipe } from '../../oidc/recipe.ts';
import { browserAt } from '../../server/browser.ts';
import { atEnd, temporaryDirectory } from '../../store/databases.ts';
import { Keycloak } from './keycloak.ts';

const TOPIC = 'sales/orders/eu';
const CONSOLE = 'beamgate-console';
const GAP_SECONDS = 10;
const POLICIES = `
policies:
  - { name: by-role, allow: [produce, consume], subjects: [token-group:ingest], resources: [sales/orders] }
  - { name: by-name, allow: [produce], subjects: [user:service-account-named], resources: [sales/orders] }
  - { name: by-group, allow: [produce], subjects: [token-group:/sales/eu], resources: [sales/orders] }
`;

const dir = temporaryDirectory();
const keycloak = await Keycloak.create(dir);
atEnd(() => keycloak.kill());

const h = useHarness(async () => {
  await keycloak.start();
  const file = join(dir, 'sign-in.conf');
  await writeProperties(file, recipe('Single sign-on', keycloak.issuer, 'docs/guides/sign-in.md'));
  return {
    serverArguments: ['--oidc-config', file, '--oidc-client-id', CONSOLE],
    serverEnv: { BEAMGATE_OIDC_CLIENT_SECRET: keycloak.secret },
    settings: {
      ...recipe('Keycloak', keycloak.issuer),
      authenticationProviders: `${TOKEN_PROVIDER},${OIDC_PROVIDER}`,
      openIDKeyIdCacheMissRefreshSeconds: GAP_SECONDS,
    },
  };
});

beforeAll(async () => {
  for (const name of ['ingest', 'platform']) await keycloak.admin('POST', '/roles', { name });
  await keycloak.giveRole((await keycloak.addProgram('loader', 'pulsar')).user, 'ingest');
  await h.namespace('sales/orders');
  await h.apply(POLICIES);
});

const send = async (clientId: string) =>
  (await h.client(keycloak.credentials(clientId))).send(TOPIC, 'hello');

/** Restarts the broker, which then has no key cached, with these settings in place of others. */
async function restartBroker(settings: object) {
  Object.assign(h.broker.settings, recipe('Keycloak', keycloak.issuer), settings);
  await h.broker.restart();
  await h.enforced();
}

describe('console sign-in, with a client that has no mapper', () => {
  beforeAll(async () => {
    await keycloak.admin('POST', '/clients', {
      clientId: CONSOLE,
      secret: keycloak.secret,
      redirectUris: [`${h.server.url}/api/v1/session/callback`],
    });
    await h.api.members.set('token-group:platform', { role: 'administrator' });
  });

  async function signIn(username: string) {
    const browser = browserAt(h.server.url);
    const page = await browser.send(await browser.visit(browser.session.signInUrl()));
    const [, action] = /<form[^>]* action="([^"]+)"/.exec(await page.text()) ?? [];
    const body = new URLSearchParams({ username, password: keycloak.secret });
    const callback = await browser.visit(action.replaceAll('&amp;', '&'), { method: 'POST', body });
    const { search } = await browser.visit(callback);
    return (await browser.session.get()).caller ?? search;
  }

  test('a realm role gives a server role', async () => {
    const alice = await keycloak.addPerson('alice');
    expect(await signIn('alice')).toBe('?sign-in-error=no-role');
    await keycloak.giveRole(alice, 'platform');
    expect(await signIn('alice')).toEqual({ name: `user:${alice}`, role: 'administrator' });
    await h.api.members.set(`user:${alice}`, { role: 'auditor' });
    expect(await signIn('alice')).toEqual({ name: `user:${alice}`, role: 'auditor' });
  });

  test("a pipeline calls the API with a token for the server's audience only", async () => {
    const callerOf = async (clientId: string, audience: string) => {
      await keycloak.giveRole((await keycloak.addProgram(clientId, audience)).user, 'platform');
      const token = await keycloak.token(clientId);
      return (await createClient({ url: h.server.url, token }).session.get()).caller;
    };
    expect(await callerOf('deployer', 'beamgate')).toMatchObject({ role: 'administrator' });
    await expect(callerOf('producer', 'pulsar')).rejects.toThrow('`aud`');
  });
});

describe("Pulsar's OAuth2 plugin", () => {
  test('is allowed by a realm role', async () => {
    const { user } = await keycloak.addProgram('newcomer', 'pulsar');
    await expectRefused(send('newcomer'));
    await keycloak.giveRole(user, 'ingest');
    const client = await h.client(keycloak.credentials('newcomer'));
    await expectDelivery(await client.producer(TOPIC), await client.subscribe(TOPIC, 'own'));
  });

  test("signs in under its service account's name, once it has the audience", async () => {
    const { client } = await keycloak.addProgram('named');
    await expectRejected(send('named'));
    await keycloak.addMapper(client, 'audience', { 'included.custom.audience': 'pulsar' });
    await send('named');
  });

  test("is allowed by a group's full path", async ({ onTestFinished }) => {
    await restartBroker({ openIDGroupsClaim: undefined });
    onTestFinished(() => restartBroker({}));
    const { client, user } = await keycloak.addProgram('member', 'pulsar');
    const config = { 'claim.name': 'groups', 'full.path': 'true' };
    await keycloak.addMapper(client, 'group-membership', config);
    const sales = await keycloak.admin('POST', '/groups', { name: 'sales' });
    const eu = await keycloak.admin('POST', `/groups/${sales}/children`, { name: 'eu' });

    await expectRefused(send('member'));
    await keycloak.admin('PUT', `/users/${user}/groups/${eu}`);
    await send('member');
  });
});

describe('a key rotation', () => {
  const provider = (priority: number) => ({
    name: `priority-${priority}`,
    providerId: 'rsa-generated',
    providerType: 'org.keycloak.keys.KeyProvider',
    config: { priority: [String(priority)] },
  });
  const signingKey = async () => decodeProtectedHeader(await keycloak.token('loader')).kid;
  const restStatus = async () => {
    const token = await keycloak.token('loader');
    return (await h.rest({ token }, 'GET', '/admin/v2/persistent/sales/orders')).status;
  };

  test('by the recipe turns no client away', async () => {
    await send('loader');
    const oldKey = await signingKey();

    const added = await keycloak.admin('POST', '/components', provider(50));
    const published = Date.now();
    do expect([await restStatus(), await signingKey()]).toEqual([200, oldKey]);
    while (Date.now() <= published + GAP_SECONDS * 1000);

    await keycloak.admin('PUT', `/components/${added}`, { ...provider(200), id: added });
    expect(await signingKey()).not.toBe(oldKey);
    expect(await restStatus()).toBe(200);
    await send('loader');

    const { keys } = await keycloak.admin('GET', '/keys');
    const { providerId } = keys.find(({ kid }) => kid === oldKey);
    await keycloak.admin('DELETE', `/components/${providerId}`);
    await send('loader');
  });

  test('in one step rejects clients, and the event names the setting and the time left', async () => {
    await restartBroker({ openIDKeyIdCacheMissRefreshSeconds: undefined });
    await send('loader');
    await keycloak.admin('POST', '/components', provider(300));
    await expectRejected(send('loader'));

    const lack = `the cached key set has no key \`${await signingKey()}\``;
    const wait = '`openIDKeyIdCacheMissRefreshSeconds` allows the next fetch in \\d+ s';
    await expect
      .poll(async () => (await h.audit({ kind: 'sign-in' })).map(({ detail }) => detail))
      .toContainEqual(expect.stringMatching(`${lack}; ${wait}`));
  });
});
