import { readFileSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { diagnose } from '../../src/pulsar/doctor/diagnose.ts';
import { CHECKS } from '../../src/pulsar/doctor/model.ts';
import { Part } from '../../src/pulsar/doctor/part.ts';
import { GAPS } from '../../src/pulsar/gaps.ts';
import * as providers from '../../src/pulsar/providers.ts';
import { PulsarSettings } from '../../src/pulsar/settings.ts';
import { StaticTokens, TOKEN_PLUGIN } from '../../src/sandbox/tokens.ts';

const { AUTHORIZER, OIDC_PROVIDER, PULSAR_TOKEN_PROVIDER, PULSAR_OIDC_PROVIDER } = providers;
const { PULSAR_AUTHORIZER, PULSAR_TLS_PROVIDER } = providers;
const MULTI_ROLES = 'org.apache.pulsar.broker.authorization.MultiRolesTokenAuthorizationProvider';
const tokens = new StaticTokens();
const FILES = {
  '/token': 'bga_secret.key.01234567-89ab-cdef-0123-456789abcdef',
  '/keys/a guest.jwt': `${await tokens.mint('guest')}\n`,
};

const SIGN_IN = {
  authenticationEnabled: true,
  brokerClientAuthenticationPlugin: TOKEN_PLUGIN,
  authenticationProviders: `${PULSAR_TOKEN_PROVIDER}, ${OIDC_PROVIDER}`,
  openIDAllowedTokenIssuers: 'https://id.example.com',
  openIDAllowedAudiences: 'pulsar',
};
const BROKER = {
  ...SIGN_IN,
  authorizationEnabled: true,
  authorizationProvider: AUTHORIZER,
  superUserRoles: 'core,functions-worker,edge',
  proxyRoles: 'edge',
  brokerClientAuthenticationParameters: `token:${await tokens.mint('core')}`,
  authenticateOriginalAuthData: true,
  openIDAcceptedTimeLeewaySeconds: 20,
  'beamgate.server.url': 'https://beamgate.example.com',
  PULSAR_PREFIX_grantforgeTokenFile: '/token',
};
const PROXY = {
  ...SIGN_IN,
  brokerClientAuthenticationParameters: `{"token": "${await tokens.mint('edge')}"}`,
  forwardAuthorizationCredentials: true,
  authenticationRefreshCheckSeconds: 10,
};
const AGENT = {
  instance: 'one',
  broker: 'one:8080',
  cluster: 'east',
  status: 'current',
  cutOff: true,
  verifiesTokens: true,
  superUserRoles: ['core'],
  proxyRoles: ['edge'],
};
const POLICY = { name: 'p', allow: ['produce'], subjects: ['role:staff'], resources: ['t'] };
const FOR_PROXY = { ...POLICY, name: 'sockets', subjects: ['user:edge'] };
const SOCKETS = { webSocketServiceEnabled: true };
const GUARDED = {
  authorizationEnabled: true,
  authorizationProvider: AUTHORIZER,
  beamgateServerUrl: 'https://beamgate.example.com',
  beamgateTokenFile: '/token',
};
const BY_CERTIFICATE = {
  authenticationProviders: PULSAR_TLS_PROVIDER,
  openIDAllowedTokenIssuers: '',
  brokerClientAuthenticationPlugin: 'org.apache.pulsar.client.impl.auth.AuthenticationTls',
  brokerClientAuthenticationParameters: 'tlsCertFile:/own.crt,tlsKeyFile:/own.key',
};
const WITH_CERTIFICATES = {
  authenticationProviders: `${SIGN_IN.authenticationProviders},${PULSAR_TLS_PROVIDER}`,
};
const CERTIFICATES_ALONE = {
  broker: { ...BY_CERTIFICATE, superUserRoles: 'broker' },
  proxy: BY_CERTIFICATE,
  agent: { superUserRoles: ['broker'] },
  policy: { subjects: ['user:a'] },
};
const own = (brokerClientAuthenticationParameters) => ({ brokerClientAuthenticationParameters });

function part(file: string, settings: object) {
  const lines = Object.entries(settings).map(([name, value]) => `${name}=${value}`);
  return new Part(new PulsarSettings(file, lines.join('\n')), { peek: (path) => FILES[path] });
}

/** A sound installation, but for what is given. */
function examine({ broker, proxy, agent, policy, state, live, ...rest }) {
  const roles = { staff: ['token-group:staff'] };
  return diagnose({
    parts: [
      part('broker.conf', { ...BROKER, ...broker }),
      part('proxy.conf', { ...PROXY, ...proxy }),
    ],
    versions: ['4.2.5'],
    state: { groups: {}, roles, policies: [{ ...POLICY, ...policy }], ...state },
    agents: [{ ...AGENT, ...agent }],
    live: { cluster: 'east', brokers: ['one:8080'], missing: [], unlisted: [], ...live },
    ...rest,
  });
}

/** The broker and the proxy, and one program more. */
const beside = (other: Part, broker = {}, file = 'broker.conf') => ({
  parts: [part(file, { ...BROKER, ...broker }), part('proxy.conf', PROXY), other],
});
const worker = (settings = {}) =>
  new Part(
    new PulsarSettings('functions_worker.yml', JSON.stringify({ workerId: 'w', ...settings })),
  );
const running = (settings: object) => {
  const values = Object.entries({ ...BROKER, ...settings }).map(([name, it]) => [name, String(it)]);
  return new Part(new PulsarSettings('the running broker', new Map(values)));
};
const inContainer = (variable: string) => {
  const container = {
    kind: 'broker',
    variables: new Map([[variable, 'any']]),
    hiddenVariables: [],
    hiddenSources: [],
  };
  return new Part(part('pod', BROKER).settings, { container });
};

const isGap = ({ id }) => id.startsWith('gap/');
const trapsOf = (change) => examine(change).findings.filter((it) => !isGap(it));
const gapsOf = (change) =>
  examine(change)
    .findings.filter(isGap)
    .map(({ id }) => id.slice(4));

const TRAPS = [
  ['stray-text', { proxy: { openIDAllowedAudiences: 'pulsar # ours' } }, 'openIDAllowedAudiences'],
  ['stray-text', { proxy: { openIDRoleClaim: '"email"' } }, 'openIDRoleClaim'],
  ['stray-text', { broker: { tokenAudience: '"pulsar"' } }, 'tokenAudience'],
  ['stray-text', { proxy: { tlsRequireTrustedClientCertOnConnect: 'true # ours' } }, 'tlsRequire'],
  ['stray-text', { proxy: { superUserRoles: '[broker]' } }, 'superUserRoles'],
  ['authentication-off', { broker: { authenticationEnabled: 'yes' } }, 'broker.conf'],
  ['authentication-off', { proxy: { authenticationEnabled: false } }, 'proxy.conf'],
  ['authorization-off', { broker: { authorizationEnabled: '' } }, 'authorizationEnabled=true'],
  ['no-agent', { broker: { authorizationProvider: '' } }, 'agent setup'],
  ['no-agent', { live: { brokers: ['one:8080', 'two:8080'] } }, 'broker two:8080'],
  ['no-agent', { live: undefined, unguarded: [{ instance: 'two:8080', problem: '' }] }, 'two:8080'],
  ['no-agent', { agent: { broker: undefined, cutOff: false } }, 'broker one:8080'],
  ['agent-outdated', { agent: { status: 'outdated', broker: undefined } }, 'agent one'],
  ['no-agent', { agent: { cluster: 'west' } }, 'broker one:8080'],
  ['agent-settings', { broker: { 'beamgate.server.url': ' ' } }, 'beamgate.server.url'],
  ['agent-settings', { broker: { beamgateStartupWaitMs: '30s' } }, '`30s`'],
  [
    'agent-settings',
    { broker: { PULSAR_PREFIX_grantforgeTokenFile: '/keys/a guest.jwt' } },
    'no agent token',
  ],
  ['agent-settings', { proxy: { ...GUARDED, beamgateInstanse: 'a' } }, '`beamgate.instance`'],
  [
    'no-agent',
    { broker: { authorizationProvider: 'a.Ldap' } },
    'beamgate.previous.provider=a.Ldap',
  ],
  ['previous-provider', { broker: { tokenAuthClaim: 'roles' } }, MULTI_ROLES],
  [
    'previous-provider',
    { broker: { tokenSettingPrefix: 'x_', x_tokenAuthClaim: 'groups' } },
    '`groups`',
  ],
  [
    'previous-provider',
    { broker: own(await tokens.mint('core', { sub: ['core', 'b'] })) },
    '`sub`',
  ],
  ['previous-provider', { broker: own(await tokens.mint('core', { roles: ['b'] })) }, '`roles`'],
  ['previous-provider', { broker: { openIDRoleClaim: 'groups' } }, 'openIDGroupsClaim=groups'],
  ['multi-roles', { broker: { tokenAuthClaim: 'email' } }, '`email` is a list'],
  [
    'multi-roles',
    { broker: { tokenAuthClaim: 'roles' }, state: { mode: 'enforce' } },
    'token-group:',
  ],
  [
    'multi-roles',
    { broker: { tokenAuthClaim: 'roles', beamgatePreviousProvider: MULTI_ROLES } },
    'openIDGroupsClaim=roles',
  ],
  ['ignored-variable', beside(inContainer('beamgateCacheDir')), 'PULSAR_PREFIX_'],
  [
    'dotted-variable',
    beside(inContainer('PULSAR_PREFIX_beamgate.cache.dir')),
    'leave the dots out',
  ],
  ['own-credentials', { broker: { brokerClientAuthenticationPlugin: '' } }, 'itself'],
  ['own-credentials', { proxy: { brokerClientAuthenticationPlugin: '' } }, 'none of its clients'],
  [
    'own-credentials',
    beside(
      running({
        brokerClientAuthenticationPlugin:
          'org.apache.pulsar.client.impl.auth.AuthenticationDisabled',
      }),
    ),
    'running',
  ],
  ['own-credentials', { proxy: own('') }, 'Parameters` is not set'],
  ['own-credentials', { proxy: own('/keys/edge.jwt') }, 'not a JWT'],
  ['own-credentials', { proxy: own('{"token": "eyJ') }, 'not a JSON object'],
  ['own-credentials', { proxy: own(await tokens.mint('edge', { exp: 1 })) }, 'expired'],
  [
    'own-credentials',
    { proxy: { ...BY_CERTIFICATE, authenticationProviders: PULSAR_TOKEN_PROVIDER } },
    '`AuthenticationTls`',
  ],
  [
    'own-credentials',
    {
      broker: {
        authenticationProviders: OIDC_PROVIDER,
        ...own('file:///elsewhere'),
        superUserRoles: 'core',
      },
      proxy: { authenticationProviders: OIDC_PROVIDER },
    },
    'names no issuer',
  ],
  ['proxy-locks-out', { proxy: { forwardAuthorizationCredentials: '' } }, 'does not forward'],
  [
    'proxy-locks-out',
    {
      broker: { authenticateOriginalAuthData: '' },
      proxy: { forwardAuthorizationCredentials: false },
      versions: ['5.0.2'],
    },
    'on by default',
  ],
  ['proxy-locks-out', CERTIFICATES_ALONE, 'authenticateOriginalAuthData=false'],
  [
    'proxy-locks-out',
    {
      ...CERTIFICATES_ALONE,
      parts: [part('broker.conf', { ...BROKER, ...CERTIFICATES_ALONE.broker })],
    },
    'certificate',
  ],
  ['proxy-locks-out', { broker: WITH_CERTIFICATES, proxy: WITH_CERTIFICATES }, 'out of the proxy'],
  [
    'proxy-locks-out',
    {
      broker: { authenticationProviders: PULSAR_TOKEN_PROVIDER, openIDAllowedTokenIssuers: '' },
      policy: { subjects: ['user:a'] },
    },
    OIDC_PROVIDER,
  ],
  ['agent-behind', { agent: { status: 'behind', problem: 'forged' } }, 'forged'],
  ['agent-behind', { agents: [AGENT, { ...AGENT, status: 'silent' }] }, 'agent forget'],
  ['retired-root', { agent: { trustsRetiredRoot: true } }, 'agent one'],
  ['retired-root', { agentTokens: [{ id: '1', name: 'old', pinsRetiredRoot: true }] }, 'old (1)'],
  ['unlisted-route', { agent: { unlistedRoutes: ['GET novelties'] } }, '`GET novelties`'],
  ['cut-off-inactive', { agent: { cutOff: false } }, 'agent one'],
  ['mode-off', { state: { mode: 'off' } }, 'mode enforce'],
  ['mode-shadow', { state: { tenantModes: { hr: 'shadow' } } }, 'in `hr`'],
  ['mode-overlay', { state: { mode: 'overlay' } }, 'allow too'],
  ['people-as-superusers', { broker: { superUserRoles: 'core, admin' } }, 'lists `admin`,'],
  ['people-as-superusers', { agent: { superUserRoles: ['ann@example.com'] } }, 'ann@'],
  ['anonymous-superuser', { broker: { anonymousUserRole: 'edge' } }, '`edge`'],
  ['broker-not-superuser', { broker: { superUserRoles: 'broker' } }, '`core`'],
  ['proxy-role', { proxy: own('file:///keys/a%20guest.jwt') }, '`guest`'],
  ['proxy-role', { broker: { proxyRoles: 'proxy' } }, '`edge`'],
  [
    'proxy-role',
    { proxy: { brokerClientAuthenticationParameters: 'file:///t' }, agent: { proxyRoles: [] } },
    'agent one',
  ],
  ['credentials-not-forwarded', { broker: { authenticateOriginalAuthData: false } }, '`p`'],
  ['addresses-behind-proxy', { policy: { except: { addresses: ['10.0.0.0/8'] } } }, '`p`'],
  [
    'token-groups-unverified',
    { broker: { authenticationProviders: `${PULSAR_TOKEN_PROVIDER},${PULSAR_OIDC_PROVIDER}` } },
    OIDC_PROVIDER,
  ],
  ['oidc-settings', { broker: { openIDRoleClam: 'email' } }, 'did you mean `openIDRoleClaim`'],
  ['oidc-settings', { proxy: { openIDAllowedAudiences: '' } }, 'openIDAllowedAudiences'],
  ['oidc-settings', { proxy: { authenticationProviders: PULSAR_TOKEN_PROVIDER } }, 'no provider'],
  ['oidc-shared-names', { broker: { openIDAllowedTokenIssuers: 'https://a,https://b' } }, 'Prefix'],
  ['oidc-plain-http', { broker: { openIDRequireIssuersUseHttps: false } }, 'broker.conf'],
  ['proxy-leeway', { broker: { openIDAcceptedTimeLeewaySeconds: 19 } }, 'Seconds=20'],
  ['proxy-leeway', { proxy: { authenticationRefreshCheckSeconds: '' } }, 'Seconds=120'],
  [
    'no-leeway',
    {
      parts: [
        part('broker.conf', {
          ...BROKER,
          superUserRoles: 'core',
          proxyRoles: '',
          openIDAcceptedTimeLeewaySeconds: '',
        }),
      ],
    },
    'reconnect',
  ],
  ['websocket-proxy', { proxy: SOCKETS }, 'its users are refused'],
  ['websocket-proxy', { proxy: SOCKETS, state: { policies: [POLICY, FOR_PROXY] } }, '`sockets`'],
  ['websocket-proxy', { proxy: SOCKETS, policy: { subjects: ['everyone'] } }, '`p`'],
  ['websocket-proxy', { proxy: { ...SOCKETS, ...GUARDED }, policy: FOR_PROXY }, 'policy sockets'],
  ['stored-mistake', { policy: { subjects: ['user:ann - user:bob'] } }, 'policy p'],
  ['stored-mistake', { state: { groups: { banned: ['ann, bob'] } } }, 'group banned'],
  ['stored-mistake', { state: { revocations: [{ kind: 'user', user: 'user:ann' }] } }, 'not `ann`'],
  ['known-flaws', { versions: ['4.0.9', '4.0.14'] }, 'Pulsar 4.0.9'],
  ['missing-resource', { live: { missing: [{ policy: 'p', resource: 't/gone' }] } }, 't/gone'],
  [
    'missing-here',
    {
      agents: [AGENT, { ...AGENT, cluster: 'west' }],
      live: { missing: [{ policy: 'p', resource: 'w' }] },
    },
    '`east`',
  ],
];

test('a sound installation has no trap, and nothing is left unchecked', () => {
  expect(trapsOf({})).toEqual([]);
  expect(examine({}).unchecked).toEqual([]);
});

test.each(TRAPS)('finds %s, and only that, in case %#', (id, change, words) => {
  const traps = trapsOf(change);
  expect(traps.map((it) => it.id)).toEqual([id]);
  expect(JSON.stringify(traps)).toContain(words);
  expect(JSON.stringify(traps)).not.toContain('eyJ');
});

test('every check has a case here, and a row in docs/reference/doctor.md', () => {
  const page = readFileSync(new URL('../../docs/reference/doctor.md', import.meta.url), 'utf8');
  const rows = [...page.matchAll(/^\| `([a-z-]+)` \|/gm)].map(([, id]) => id);
  expect(new Set(TRAPS.map(([id]) => id))).toEqual(new Set(Object.keys(CHECKS)));
  expect(new Set(rows)).toEqual(new Set(Object.keys(CHECKS)));
});

test("a WebSocket proxy's role may be allowed where its agent calls", () => {
  const agents = [AGENT, { ...AGENT, instance: 'edge', broker: undefined }];
  expect(trapsOf({ proxy: { ...SOCKETS, ...GUARDED }, policy: FOR_PROXY, agents })).toEqual([]);
});

test('credentials need no forwarding without token groups, and 5.0 forwards them unasked', () => {
  const unset = {
    broker: { authenticateOriginalAuthData: '' },
    proxy: { forwardAuthorizationCredentials: '' },
  };
  expect(trapsOf(unset).flatMap((it) => it.where)).toEqual(['proxy.conf', 'broker.conf']);
  expect(trapsOf({ ...unset, policy: { subjects: ['user:a'] } })).toEqual([]);
  expect(trapsOf({ ...unset, versions: ['5.0.2'] })).toEqual([]);
});

describe('with certificates alone', () => {
  const sound = (broker = {}, proxy = {}) => ({
    ...CERTIFICATES_ALONE,
    broker: { ...CERTIFICATES_ALONE.broker, authenticateOriginalAuthData: false, ...broker },
    proxy: { ...BY_CERTIFICATE, ...proxy },
  });

  test('nothing advises forwarding', () => {
    expect(trapsOf(sound())).toEqual([]);
    expect(JSON.stringify(examine(sound()))).not.toContain('authenticateOriginalAuthData');
  });

  test('the programs need their keys, and TLS to show them', () => {
    const tls = { brokerServicePortTls: 6651, brokerClientTlsEnabled: true };
    expect(trapsOf(sound(tls, { tlsEnabledWithBroker: true }))).toEqual([]);
    expect(trapsOf(sound(tls))).toMatchObject([{ fix: 'set `tlsEnabledWithBroker=true`' }]);
    expect(trapsOf(sound(own('tlsCertFile:/own.crt')))).toMatchObject([
      { problem: expect.stringContaining('has no `tlsKeyFile`') },
    ]);
  });
});

test("somebody's own provider or plugin is not second-guessed", () => {
  const theirs = { authenticationProviders: `a.Provider,${OIDC_PROVIDER}`, ...own('opaque') };
  const plugin = { brokerClientAuthenticationPlugin: 'a.AuthenticationTls', ...own('') };
  expect(trapsOf({ broker: theirs, proxy: plugin })).toEqual([]);
});

test("an issuer's token is not taken to sign in as its `sub`", async () => {
  const token = await tokens.mint('1f0c', { iss: SIGN_IN.openIDAllowedTokenIssuers });
  expect(trapsOf({ broker: own(token), proxy: own(token) })).toEqual([]);
});

test("where the brokers' role is not known, one superuser is taken for it", () => {
  const listing = (superUserRoles) =>
    trapsOf({ broker: { superUserRoles, ...own('file:///elsewhere') } }).map((it) => it.problem);
  expect(listing('root')).toEqual([]);
  expect(listing('root,edge,functions-worker')).toEqual([]);
  expect(listing('root,ann')).toEqual([expect.stringContaining("all but the brokers' role")]);
  expect(listing('root,broker-admin')).toEqual([expect.stringContaining('lists `root`, which')]);
});

test("a worker inside a broker has the broker's settings, and one that runs apart has its own", () => {
  const stock = worker({ authenticationEnabled: false, superUserRoles: ['ann', 'bob'] });
  for (const inside of [
    beside(stock, {}, 'conf/standalone.conf'),
    beside(stock, { functionsWorkerEnabled: true }),
  ]) {
    expect(trapsOf(inside)).toEqual([]);
    expect(examine(inside).unchecked).toEqual([expect.stringContaining('functions_worker.yml')]);
    expect(gapsOf(inside)).toContain('function-outputs');
  }
  expect(trapsOf(beside(stock)).map((it) => it.id)).toEqual([
    'authentication-off',
    'authorization-off',
    'no-agent',
    'people-as-superusers',
  ]);
});

test('a file must name the provider that a running broker still has', () => {
  const findings = (broker) =>
    trapsOf(beside(running({ authorizationProvider: 'a.Ldap' }), broker));
  expect(findings({})).toMatchObject([
    { id: 'no-agent', where: ['the running broker'] },
    { id: 'previous-provider', fix: 'set `beamgate.previous.provider=a.Ldap`' },
  ]);
  expect(findings({ 'beamgate.previous.provider': 'a.Ldap' })).toMatchObject([{ id: 'no-agent' }]);
});

test('naming the default provider says that a claim never held several roles', () => {
  const broker = { tokenAuthClaim: 'roles', 'beamgate.previous.provider': PULSAR_AUTHORIZER };
  expect(trapsOf({ broker })).toEqual([]);
});

test('a file that the agent needs, and that is not on this machine, is left unchecked', () => {
  const { findings, unchecked } = examine({ broker: { beamgateServerCaFile: '/elsewhere' } });
  expect(findings.filter((it) => !isGap(it))).toEqual([]);
  expect(unchecked).toEqual([
    expect.stringContaining('broker.conf names in `beamgate.server.ca.file`'),
  ]);
});

describe("of Pulsar's gaps", () => {
  test('an old release with everything on has each, with its remedy', () => {
    const broker = {
      functionsWorkerEnabled: true,
      webSocketServiceEnabled: true,
      messagingProtocols: 'kafka',
      authenticateOriginalAuthData: false,
    };
    const found = examine({ broker, versions: ['3.0.7'] }).findings.filter(isGap);
    expect(found).toMatchObject(GAPS.map((it) => ({ id: `gap/${it.id}`, fix: it.remedy })));
  });

  test('protocol handlers and proxy extensions are named', () => {
    const { findings } = examine({
      broker: { messagingProtocols: 'kafka, mqtt' },
      proxy: { proxyExtensions: 'kafka' },
    });
    expect(findings.find(({ id }) => id === 'gap/protocol-handlers')?.where).toEqual([
      '`kafka`, `mqtt` in broker.conf',
      '`kafka` in proxy.conf',
    ]);
    expect(gapsOf({ broker: { messagingProtocols: '' } })).not.toContain('protocol-handlers');
  });

  test('one is named only where the release and the settings leave it open', () => {
    expect(gapsOf({})).toContain('metrics');
    expect(gapsOf({ broker: { authenticateMetricsEndpoint: true } })).not.toContain('metrics');
    expect(gapsOf({ versions: ['4.2.4'] })).toContain('unchecked-reads');
    for (const id of ['unchecked-reads', 'function-outputs', 'proxied-token']) {
      expect(gapsOf({})).not.toContain(id);
    }
  });
});

test.each([
  ['standalone.conf', 'forwardAuthorizationCredentials=true', 'broker'],
  ['conf/websocket.conf', 'clusterName=east', 'websocket'],
  ['edge.conf', 'brokerServiceURL=pulsar://east:6650', 'proxy'],
  ['functions_worker.yml', 'workerId: one', 'worker'],
])('reads %s by its name or its settings', (file, text, kind) => {
  expect(new Part(new PulsarSettings(file, text)).kind).toBe(kind);
});

test.each([
  ['broker.conf', '# nothing', "none of Pulsar's settings"],
  ['policies.yaml', 'policies: []', "none of Pulsar's settings"],
  ['values.yaml', 'clusterName: east\nbroker: { replicaCount: 3 }', '`helm template`'],
  ['admin.conf', 'webServiceUrl=http://east:8080', '--client-conf'],
])('refuses %s, which describes no server', (file, text, words) => {
  expect(() => new Part(new PulsarSettings(file, text))).toThrow(words);
});
