// The steps of docs/guides/migration.md, in order, on one broker that begins under Pulsar's own provider.
import { readFile, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { generate } from 'selfsigned';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { parse, stringify } from 'yaml';
import { createClient } from '../../../src/client/index.ts';
import { hasFix, PATCHED } from '../../../src/pulsar/gaps.ts';
import { AUTHORIZER, PULSAR_AUTHORIZER } from '../../../src/pulsar/providers.ts';
import {
  freePort,
  LOOPBACK,
  OIDC_PROVIDER,
  startIssuer,
  TOKEN_PROVIDER,
} from '../../../src/sandbox/index.ts';
import { expectRefused, useHarness, VERSION } from '../harness.ts';
import { type Attempt, accountFor, grantAtRandom, tryEverything } from './grants.ts';
import { startTraffic } from './traffic.ts';

const ORDERS = 'persistent://sales/orders/eu';
const PAY = 'persistent://hr/pay/slips';
const PLUGINS = 'org.apache.pulsar.client.impl.auth';
const TLS_PROVIDER = 'org.apache.pulsar.broker.authentication.AuthenticationProviderTls';

const issuer = await startIssuer({ clients: { root: {} } });
afterAll(() => issuer.stop());

const h = useHarness({
  start: false,
  settings: {
    ...issuer.brokerSettings,
    authenticationProviders: [TLS_PROVIDER, TOKEN_PROVIDER, OIDC_PROVIDER].join(','),
    authorizationProvider: PULSAR_AUTHORIZER,
    authorizationAllowWildcardsMatching: true,
    superUserRoles: 'broker,root',
    brokerDeleteInactiveTopicsEnabled: false,
    defaultNumberOfNamespaceBundles: 1,
  },
});

const file = (name: string) => join(h.dir, name);
const asRoot = () => ['--admin-url', h.broker.webUrl, '--token-file', file('root.jwt')];
const grant = (namespace: string, role: string, action: string) =>
  h.root.call('namespaces.grantPermissionOnNamespace', namespace, role, [action]);

async function run(code: number, ...args: string[]) {
  const result = await h.cli(...args);
  expect(result.code, result.stdout + result.stderr).toBe(code);
  return result;
}

async function report(code: number, ...args: string[]) {
  return JSON.parse((await run(code, ...args, '--json')).stdout);
}

beforeAll(async () => {
  // One certificate serves as the broker's, as the superuser's, and as their authority.
  const pems = await generate([{ name: 'commonName', value: 'root' }], {
    algorithm: 'sha256',
    extensions: [{ name: 'subjectAltName', altNames: [{ type: 7, ip: LOOPBACK }] }],
  });
  await writeFile(file('root.crt'), pems.cert);
  await writeFile(file('root.key'), pems.private);
  await writeFile(file('root.jwt'), `${await h.broker.tokens.mint('root')}\n`);
  Object.assign(h.broker.settings, {
    webServicePortTls: await freePort(),
    tlsCertificateFilePath: file('root.crt'),
    tlsKeyFilePath: file('root.key'),
    tlsTrustCertsFilePath: file('root.crt'),
  });
  await h.broker.start();

  await Promise.all([h.namespace('sales/orders'), h.namespace('hr/pay'), grantAtRandom(h)]);
  await grant('sales/orders', 'shop', 'produce');
  await grant('sales/orders', 'shipping', 'consume');
  await grant('sales/orders', 'retired', 'consume');
  await grant('hr/pay', 'payroll', 'produce');
});

let native: Attempt[];
let imported: { differences: object[] };
let traffic: Awaited<ReturnType<typeof startTraffic>>;

async function expectFlow() {
  const before = traffic.delivered();
  await expect.poll(traffic.delivered).toBeGreaterThan(before + 1);
}

describe("under Pulsar's own provider", () => {
  test('clients are allowed and refused by random grants', async () => {
    native = await tryEverything(h);
    const allowed = native.filter((it) => it.allowed).length;
    expect(Math.min(allowed, native.length - allowed)).toBeGreaterThan(native.length / 5);
  });

  test('import writes the grants as policies, and changes nothing', async () => {
    const stored = () => h.rest('root', 'GET', '/admin/v2/namespaces/random0/n0');
    const before = await stored();
    const { stdout, stderr } = await run(
      0,
      'import',
      ...asRoot(),
      '--out',
      file('pulsar.yaml'),
      '--json',
    );
    imported = JSON.parse(stdout);
    expect(stderr).toMatch(/Read (\d+) of \1 namespaces/);
    expect(await stored()).toEqual(before);
    expect(parse(await readFile(file('pulsar.yaml'), 'utf8')).policies).toContainEqual({
      name: 'sales.orders.consume',
      allow: ['consume'],
      subjects: ['user:retired', 'user:shipping'],
      resources: ['sales/orders'],
    });
  });

  test.each(['a certificate', 'OAuth2', 'a client.conf'])(
    'import gives the same file by %s',
    async (way) => {
      const secure = `https://${LOOPBACK}:${h.broker.settings.webServicePortTls}`;
      const key = {
        client_id: 'root',
        client_secret: issuer.secretOf('root'),
        issuer_url: issuer.url,
      };
      await writeFile(file('key.json'), JSON.stringify(key));
      await writeFile(
        file('client.conf'),
        `webServiceUrl=${secure}/
      authPlugin=${PLUGINS}.AuthenticationToken
      authParams=file://${file('root.jwt')}
      tlsTrustCertsFilePath=${file('root.crt')}`,
      );
      const flags = {
        'a certificate': `--admin-url ${secure} --tls-ca ${file('root.crt')} --tls-cert ${file('root.crt')} --tls-key ${file('root.key')}`,
        OAuth2: `--admin-url ${h.broker.webUrl} --oauth2-key-file ${file('key.json')} --oauth2-audience pulsar`,
        'a client.conf': `--client-conf ${file('client.conf')}`,
      };
      await run(0, 'import', ...flags[way].split(' '), '--out', file('again.yaml'));
      expect(await readFile(file('again.yaml'), 'utf8')).toBe(
        await readFile(file('pulsar.yaml'), 'utf8'),
      );
    },
  );

  test("import keeps the old file if it is not a superuser's, or cannot trust the broker", async () => {
    await writeFile(file('again.yaml'), 'kept');
    await writeFile(file('ops.jwt'), await h.broker.tokens.mint('ops'));
    const to = (url: string) => [
      'import',
      '--admin-url',
      url,
      '--token-file',
      file('ops.jwt'),
      '--out',
      file('again.yaml'),
    ];
    expect((await run(1, ...to(h.broker.webUrl))).stderr).toContain("superuser's credentials");
    const secure = `https://${LOOPBACK}:${h.broker.settings.webServicePortTls}`;
    expect((await run(3, ...to(secure))).stderr).toContain('certificate');
    expect(await readFile(file('again.yaml'), 'utf8')).toBe('kept');
  });

  test('doctor sees a broker with no agent, and a person among the superusers', async () => {
    const { findings } = await report(1, 'doctor', ...asRoot());
    const ids = findings.map((it) => it.id);
    expect(findings).toContainEqual(
      expect.objectContaining({ id: 'no-agent', where: ['the running broker'] }),
    );
    expect(findings).toContainEqual(
      expect.objectContaining({ id: 'no-agent', where: [`broker ${h.broker.id}`] }),
    );
    expect(ids).toContain('people-as-superusers');
    expect(ids.includes('known-flaws')).toBe(!hasFix(VERSION, PATCHED));
  });
});

describe('with a producer and a consumer at work throughout', () => {
  let sinceRestart: unknown;
  const breaking = async (...args: string[]) =>
    (await report(0, 'shadow', ...args)).wouldBreak.map((client) => client.user);

  beforeAll(async () => {
    traffic = await startTraffic(h, ORDERS, 'shop', 'shipping');
  });
  afterAll(() => traffic.stop());

  test('the agent goes in, in mode shadow, with the one restart', async () => {
    await expectFlow();
    await run(0, 'apply', '-f', file('pulsar.yaml'), '--yes');
    await run(0, 'service', 'mode', 'shadow', '--yes');
    await run(1, 'shadow', '--fail-on', 'break');
    h.broker.settings.authorizationProvider = AUTHORIZER;
    await h.broker.restart();
    await h.enforced();
    await expectFlow();
    sinceRestart = await traffic.disconnections();
  });

  test('the report names the clients granted since the import, and suggest fixes one', async () => {
    await grant('sales/orders', 'reporting', 'consume');
    await grant('hr/pay', 'temp', 'produce');
    await (await h.client('reporting')).subscribe(ORDERS, 'reports');
    await (await h.client('temp')).send(PAY, 'hello');
    await (await h.client('payroll')).send(PAY, 'hello');
    const recorded = async (user: string, operation: string) =>
      (await h.audit({ user, operation })).length;
    await expect.poll(() => recorded('reporting', 'topic.CONSUME')).toBeGreaterThan(0);
    await expect.poll(() => recorded('payroll', 'topic.PRODUCE')).toBeGreaterThan(0);
    expect((await breaking()).sort()).toEqual(['reporting', 'temp']);
    const { stdout } = await run(1, 'shadow', '--tenant', 'sales', '--fail-on', 'break');
    expect(stdout).toContain('topic.CONSUME on sales/orders/eu as reports');

    await run(0, 'suggest', '--missing', '--tenant', 'sales', '--out', file('missing.yaml'));
    await run(0, 'apply', '-f', file('missing.yaml'), '--yes');
    await run(0, 'shadow', '--tenant', 'sales', '--fail-on', 'break');
    expect(await breaking()).toEqual(['temp']);
  });

  test("one tenant is enforced while Pulsar's grants decide the other, and can go back", async () => {
    await grant('sales/orders', 'late', 'produce');
    await run(0, 'service', 'mode', 'enforce', '--tenant', 'sales', '--wait');
    await expectRefused((await h.client('late')).send(ORDERS, 'hello'));
    await (await h.client('reporting')).subscribe(ORDERS, 'reports');
    await (await h.client('temp')).send(PAY, 'hello');
    await expectFlow();

    await run(0, 'service', 'mode', 'inherit', '--tenant', 'sales', '--yes', '--wait');
    await (await h.client('late')).send(ORDERS, 'hello');
  });

  test('all is enforced, and what the report named is what breaks', async () => {
    await expect.poll(async () => (await breaking()).sort()).toEqual(['late', 'temp']);
    await run(0, 'service', 'mode', 'enforce', '--wait');
    await expectRefused((await h.client('late')).send(ORDERS, 'hello'));
    await expectRefused((await h.client('temp')).send(PAY, 'hello'));
    await (await h.client('payroll')).send(PAY, 'hello');
    await expectFlow();
  });

  test('plan names in advance exactly the client that a change cuts off', async () => {
    const payroll = await (await h.client('payroll')).producer(PAY);
    const reporting = await (await h.client('reporting')).subscribe(ORDERS, 'reports');
    const set = parse(await readFile(file('pulsar.yaml'), 'utf8'));
    set.policies = set.policies.filter((it) => it.name !== 'hr.pay.produce');
    set.policies.find((it) => it.name === 'sales.orders.consume').subjects = ['user:shipping'];
    await writeFile(file('pulsar.yaml'), stringify(set));

    const change = ['-f', file('pulsar.yaml')];
    const { impact } = await report(1, 'plan', ...change, '--fail-on', 'cut-off');
    expect(impact.losses.flatMap((it) => it.subjects).sort()).toEqual([
      'user:payroll',
      'user:retired',
    ]);
    expect(impact.cutOff).toMatchObject([{ user: 'payroll', shadowed: false }]);

    await run(0, 'apply', ...change, '--yes', '--wait');
    await expect.poll(() => payroll.connected()).toBe(false);
    const cutOff = async () => (await h.audit({ kind: 'cut-off' })).map((event) => event.user);
    await expect.poll(cutOff).toEqual(['payroll']);
    expect(await reporting.disconnectedAt()).toBeUndefined();
  });

  test('no message was lost or refused, and neither was disconnected since the restart', async () => {
    await expectFlow();
    expect(await traffic.disconnections()).toEqual(sinceRestart);
  });
});

describe('under the imported policies', () => {
  test("every outcome is as under Pulsar's provider, but for what import reported", async () => {
    const turned = (await tryEverything(h)).filter((it, at) => it.allowed !== native[at].allowed);
    expect(turned.filter((it) => it.topic.endsWith('plain') && it.call !== 'unnamed')).toEqual([]);
    expect(turned.filter((it) => !accountFor(it, imported.differences))).toEqual([]);
    const kinds = turned.map((it) => accountFor(it, imported.differences));
    expect(kinds).toEqual(
      expect.arrayContaining([
        'merged-domains',
        'wildcard-partitions',
        'partition-grants',
        'unnamed-subscriptions',
      ]),
    );
  });

  test('doctor finds the agent, and only the names that the cluster lacks', async () => {
    const resources = [
      'sales/orders/eu',
      'sales/orders/gone',
      'sales/*/gone',
      'gone/*',
      'random0/n0/wide',
    ];
    await h.apply({
      policies: [{ name: 'stale', allow: ['observe'], subjects: ['user:a'], resources }],
    });
    const { findings, unchecked } = await report(
      1,
      'doctor',
      '--config',
      h.broker.settingsFile,
      ...asRoot(),
    );
    const problems = findings.filter((it) => it.severity === 'problem' && it.id !== 'known-flaws');
    expect(problems).toMatchObject([
      { id: 'people-as-superusers', problem: expect.stringContaining('lists `root`,') },
      { id: 'oidc-plain-http' },
      {
        where: ['policy stale'],
        problem: expect.stringContaining('names `sales/orders/gone`, `gone/*`,'),
      },
    ]);
    expect(unchecked).toEqual([]);
  });

  test("a saved connection looks up names, and an owner's only in their tenants", async () => {
    expect((await run(0, 'connection', 'set', ...asRoot())).stdout).toContain(`Pulsar ${VERSION}`);
    const names = async (...args: string[]) =>
      (await report(0, 'connection', 'lookup', ...args)).names;
    expect(await names('--prefix', 'random')).toEqual(['random0', 'random1']);
    expect(await names('random0/n0')).toEqual(expect.arrayContaining(['plain', 'twin', 'wide']));

    const { token } = await h.api.apiTokens.create({
      name: 'sales',
      role: 'owner',
      tenants: ['sales'],
    });
    const { lookup } = createClient({ url: h.server.url, token }).service().connection;
    expect((await lookup()).names).toEqual(['sales']);
    expect((await lookup({ parent: 'sales' })).names).toEqual(['orders']);
    expect((await lookup({ parent: 'sales/orders/eu' })).names).toEqual(['reports', 'shipping']);
    await expect(lookup({ parent: 'hr' })).rejects.toMatchObject({ status: 403 });
    for (const parent of ['sales/..', 'sales/../hr', 'sales/%2e%2e%2fhr%2fpay', 'sales/nothing']) {
      expect((await lookup({ parent })).names).toEqual([]);
    }

    await run(0, 'connection', 'remove');
    await run(2, 'connection', 'lookup');
  });
});
