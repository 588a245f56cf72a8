// What `doctor` says of a set-up, beside what Pulsar then does with it.
import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { afterAll, beforeAll, expect, test } from 'vitest';
import {
  BROKER_ROLE,
  LOOPBACK,
  OIDC_PROVIDER,
  startIssuer,
  TOKEN_PROVIDER,
} from '../../src/sandbox/index.ts';
import { writeProperties } from '../../src/sandbox/properties.ts';
import { TOKEN_PLUGIN } from '../../src/sandbox/tokens.ts';
import { allow } from './agent-probes.ts';
import { startWithTls } from './certificates.ts';
import { expectRefused, useHarness } from './harness.ts';

const ROLES = ['first', 'billing'];
const issuer = await startIssuer({ clients: { app: { claims: { roles: ROLES } } } });
afterAll(() => issuer.stop());

const h = useHarness({
  start: false,
  settings: {
    ...issuer.brokerSettings,
    openIDGroupsClaim: 'roles',
    proxyRoles: 'proxy',
    authenticateOriginalAuthData: true,
    tlsRequireTrustedClientCertOnConnect: true,
    statsUpdateInitialDelayInSecs: 1,
    statsUpdateFrequencyInSecs: 1,
  },
});

const file = (name: string) => join(h.dir, name);

async function doctor(...args: string[]) {
  const { stdout, stderr } = await h.cli('doctor', '--json', ...args);
  expect(stderr).toBe('');
  const { findings, unchecked } = JSON.parse(stdout);
  return { findings, unchecked, ids: findings.map((it) => it.id) };
}

async function failedConnections() {
  const { text } = await h.rest(undefined, 'GET', '/metrics/');
  return Number(/^pulsar_connection_create_fail_count\{.*\} (\d+)/m.exec(text)?.[1] ?? 0);
}

beforeAll(async () => {
  await startWithTls(h, ['guest'], `${TOKEN_PROVIDER},${OIDC_PROVIDER}`);
  await writeFile(file('broker.jwt'), await h.broker.tokens.mint(BROKER_ROLE));
});

test.for([
  { trap: undefined, settings: {} },
  { trap: 'proxy-locks-out', settings: { forwardAuthorizationCredentials: false } },
  { trap: 'own-credentials', settings: { brokerClientAuthenticationPlugin: '' } },
])('a proxy lets clients in unless doctor finds a trap: $trap', async ({ trap, settings }) => {
  await h.apply({ policies: [allow(['ann'])] });
  const proxy = await h.proxy({ settings });
  const { ids } = await doctor('--config', h.broker.settingsFile, proxy.settingsFile);
  expect(ids.filter((id) => /^(proxy-locks-out|own-credentials)$/.test(id))).toEqual(
    trap ? [trap] : [],
  );

  const before = await failedConnections();
  const client = await h.client('ann', { url: proxy.serviceUrl });
  const producing = client.producer('doctor');
  if (trap) {
    // The client is told nothing, and would try until it times out.
    producing.catch(() => {});
    await expect.poll(failedConnections).toBeGreaterThan(before);
  } else {
    await producing;
    expect(await failedConnections()).toBe(before);
  }
  await proxy.kill();
});

test('a namespace of another cluster is left unchecked, and the rest is checked', async () => {
  const nowhere = `http://${LOOPBACK}:1`;
  await h.root.call('clusters.createCluster', 'west', { serviceUrl: nowhere });
  await h.root.call('tenants.createTenant', 'far', { allowedClusters: ['standalone', 'west'] });
  const body = { replication_clusters: ['west'] };
  expect(await h.rest(BROKER_ROLE, 'PUT', '/admin/v2/namespaces/far/away', { body })).toMatchObject(
    { status: 204 },
  );
  const policy = { allow: ['observe'], subjects: ['user:ann'] };
  await h.apply({
    policies: [
      { ...policy, name: 'everywhere', resources: ['far/away/orders', 'far/gone'] },
      { ...policy, name: 'only-west', resources: ['western'], clusters: ['w*'] },
    ],
  });

  const { findings, unchecked } = await doctor(
    '--admin-url',
    h.broker.webUrl,
    '--token-file',
    file('broker.jwt'),
  );
  expect(findings.filter(({ id }) => id.startsWith('missing-'))).toMatchObject([
    { where: ['policy everywhere'], problem: expect.stringContaining('names `far/gone`, which') },
  ]);
  expect(unchecked).toContainEqual(
    expect.stringMatching(/in `far\/away` exists: (.*412|it belongs to `west`)/),
  );
});

test('a `client.conf` shows its certificate to a broker that demands one, and signs in by token', async () => {
  const withoutCertificate = {
    webServiceUrl: `https://${LOOPBACK}:${h.broker.settings.webServicePortTls}`,
    tlsTrustCertsFilePath: file('trusted.crt'),
    authPlugin: TOKEN_PLUGIN,
    authParams: `file://${file('broker.jwt')}`,
  };
  const run = async (settings) => {
    await writeProperties(file('client.conf'), settings);
    return h.cli('connection', 'set', '--client-conf', file('client.conf'));
  };
  expect((await run(withoutCertificate)).stderr).toContain('cannot reach Pulsar');
  const shown = { tlsCertificateFilePath: file('guest.crt'), tlsKeyFilePath: file('guest.key') };
  expect(await run({ ...withoutCertificate, ...shown })).toMatchObject({ code: 0 });
});

test('a list of roles becomes token groups, but not in a static token', async () => {
  const byGroup = allow([], { name: 'by-group', subjects: ['token-group:billing'] });
  const listing = { token: await h.broker.tokens.mint('app', { roles: ROLES }) };
  await h.apply({ policies: [byGroup] });
  await (await h.client({ token: await issuer.token('app') })).producer('doctor');
  await expectRefused((await h.client(listing)).producer('doctor'));

  await h.apply({ policies: [allow(['app'])] });
  await (await h.client(listing)).producer('doctor');
});
