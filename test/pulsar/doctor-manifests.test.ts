import { expect, test } from 'vitest';
import { stringify } from 'yaml';
import { diagnose } from '../../src/pulsar/doctor/diagnose.ts';
import { partsInManifests } from '../../src/pulsar/doctor/manifests.ts';
import { AUTHORIZER, PULSAR_TOKEN_PROVIDER } from '../../src/pulsar/providers.ts';
import { TOKEN_PLUGIN } from '../../src/sandbox/tokens.ts';
import { beamgate } from '../server/fixture.ts';

const SIGN_IN = {
  authenticationEnabled: 'true',
  authenticationProviders: PULSAR_TOKEN_PROVIDER,
  brokerClientAuthenticationPlugin: TOKEN_PLUGIN,
  brokerClientAuthenticationParameters: 'file:///tokens/own',
};
const BROKER = {
  ...SIGN_IN,
  authorizationEnabled: 'true',
  authorizationProvider: AUTHORIZER,
  superUserRoles: 'broker',
  proxyRoles: 'proxy',
  authenticateOriginalAuthData: 'true',
  PULSAR_PREFIX_beamgateServerUrl: 'https://beamgate.example.com',
  PULSAR_PREFIX_beamgateTokenFile: '/tokens/agent',
};

const object = (kind: string, name: string, rest: object) => ({
  apiVersion: 'v1',
  kind,
  metadata: { name },
  ...rest,
});

/** A program and its ConfigMap, as charts lay them out. */
function program(name: string, data: object, more = {}) {
  const envFrom = [{ configMapRef: { name: `east-${name}` } }];
  const spec = {
    initContainers: [{ name: 'wait', args: ['bin/pulsar zookeeper-shell ls /'] }],
    containers: [
      { command: ['sh', '-c'], args: [`setup;\nexec bin/pulsar ${name};`], envFrom, ...more },
    ],
  };
  return [
    object('ConfigMap', `east-${name}`, { data }),
    object('StatefulSet', `east-${name}`, { spec: { template: { spec } } }),
  ];
}

const render = (...objects) =>
  objects
    .flat()
    .map((it) => `---\n# Source: chart\n${stringify(it)}`)
    .join('');
const read = (...objects) => partsInManifests('chart.yaml', render(...objects));

function examine(...objects) {
  const { findings, unchecked } = diagnose({ parts: read(...objects), versions: [] });
  return {
    traps: findings.filter(({ id }) => !id.startsWith('gap/')),
    unchecked: unchecked.join('\n'),
  };
}

test('doctor reads a rendered chart from standard input, and the release from its image', async () => {
  const run = async (forwardAuthorizationCredentials: string) => {
    const input = render(
      program('bookie', { journalSyncData: 'true' }),
      program('broker', BROKER, { image: 'apachepulsar/pulsar-all:5.0.2' }),
      program('proxy', { ...SIGN_IN, forwardAuthorizationCredentials }),
      object('Service', 'east', { spec: { ports: [] } }),
    ).replaceAll('\n', '\r\n');
    const env = { BEAMGATE_TOKEN: '' };
    const { code, stdout } = await beamgate(['doctor', '--config', '-', '--json'], { input, env });
    return { code, ...JSON.parse(stdout) };
  };
  expect(await run('')).toMatchObject({
    code: 0,
    read: [
      { where: 'standard input (east-broker)', kind: 'broker' },
      { where: 'standard input (east-proxy)', kind: 'proxy' },
    ],
  });
  const { code, findings } = await run('false');
  expect([code, findings[0].id]).toEqual([1, 'proxy-locks-out']);
});

test('the last of two keys wins, then `env`, then a prefixed name', () => {
  const env = [
    { name: 'b', value: 'env' },
    { name: 'c', value: 'env' },
    { name: 'd', valueFrom: { secretKeyRef: { name: 'keys', key: 'd' } } },
  ];
  const text = render(
    program(
      'broker',
      { a: 'first', b: 'map', PULSAR_PREFIX_c: ' prefixed\n', port: 6650, empty: null },
      { env },
    ),
    object('Secret', 'keys', { data: { d: btoa('secret') } }),
  ).replace('a: first', 'a: first\n  a: last');
  const [{ settings }] = partsInManifests('chart.yaml', text);
  expect(Object.fromEntries(settings.values)).toEqual({
    a: 'last',
    b: 'env',
    c: 'prefixed',
    d: 'secret',
    port: '6650',
    empty: '',
  });
});

test('a setting of ours without the prefix never arrives', () => {
  const { PULSAR_PREFIX_beamgateServerUrl: beamgateServerUrl, ...rest } = BROKER;
  const data = { ...rest, beamgateServerUrl, BEAMGATE_URL: 'for the CLI' };
  expect(examine(program('broker', data)).traps).toMatchObject([
    { id: 'ignored-variable', problem: expect.stringMatching(/of `beamgateServerUrl`$/) },
    { id: 'agent-settings', problem: expect.stringContaining('`beamgate.server.url` is not set') },
  ]);
});

test('a separate worker has its own settings, whose names are split at `_`', () => {
  const entries = Object.entries(BROKER).map(([name, value]) => [
    `PF_${name.replace('PULSAR_PREFIX_', 'properties_')}`,
    value,
  ]);
  const worker = (more: object) =>
    examine(
      program('standalone', BROKER),
      program('functions-worker', { ...Object.fromEntries(entries), ...more }),
    ).traps;
  expect(worker({})).toEqual([]);
  expect(worker({ PF_authorizationProvider: '' })).toMatchObject([
    { id: 'no-agent', where: ['chart.yaml (east-functions-worker)'] },
  ]);
  expect(worker({ PF_properties_openIDIssuer_a_Url: 'https://id' })).toMatchObject([
    { id: 'ignored-variable' },
  ]);
});

test('credentials from a Secret that is elsewhere are unchecked, and not missing', () => {
  const { brokerClientAuthenticationParameters: _, ...data } = BROKER;
  const name = 'brokerClientAuthenticationParameters';
  expect(examine(program('broker', data)).traps).toMatchObject([{ id: 'own-credentials' }]);
  for (const [more, hidden] of [
    [{ env: [{ name, valueFrom: { secretKeyRef: { name: 'keys', key: 'own' } } }] }, name],
    [{ env: [{ name, value: 'token:$(TOKEN)' }] }, name],
    [
      { envFrom: [{ configMapRef: { name: 'east-broker' } }, { secretRef: { name: 'keys' } }] },
      'Secret keys',
    ],
  ]) {
    expect(examine(program('broker', data, more))).toEqual({
      traps: [],
      unchecked: expect.stringContaining(`\`${hidden}\``),
    });
  }
});

test("the chart's standalone may sign in as the superuser that is meant for clients", () => {
  const data = { ...BROKER, superUserRoles: 'admin,broker-admin' };
  expect(examine(program('standalone', data)).traps).toEqual([]);
  expect(examine(program('broker', data)).traps).toMatchObject([{ id: 'people-as-superusers' }]);
});

test('ConfigMaps alone are known by their names, in a list too', () => {
  const items = ['broker', 'bookie', 'function-worker'].map((name) => program(name, {})[0]);
  expect(read({ apiVersion: 'v1', kind: 'List', items }).map((it) => it.kind)).toEqual([
    'broker',
    'worker',
  ]);
});

test.each([
  [render(program('bookie', {})), 'none of a Pulsar broker'],
  [render(program('broker', { a: ['very-secret'] })), '`data.a` of a ConfigMap'],
  [`${render(program('broker', {}))}---\na: [very-secret`, /chart.yaml:\d+:\d+: not valid YAML/],
])('names the mistake in case %#, and quotes no value', (text, words) => {
  expect(() => partsInManifests('chart.yaml', text)).toThrow(words);
  expect(() => partsInManifests('chart.yaml', text)).not.toThrow('very-secret');
});

test("a list of superusers that replaces the chart's must keep the broker's name", () => {
  const trapsWith = (superUserRoles: string) =>
    examine(
      program('broker', { ...BROKER, superUserRoles, PULSAR_PREFIX_superUserRoles: 'broker' }),
    ).traps;
  expect(trapsWith('admin,broker')).toEqual([]);
  expect(trapsWith('admin,east')).toMatchObject([{ id: 'broker-not-superuser' }]);
});
