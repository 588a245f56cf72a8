import Fastify from 'fastify';
import { describe, expect, test } from 'vitest';
import { CONTRACT } from '../../src/api/contract.ts';
import { guard } from '../../src/server/access/guard.ts';
import { sqliteHome } from '../store/databases.ts';
import { allow, deny, enrol, event, serve } from './fixture.ts';
import { startPeople } from './people.ts';
import { startReceiver } from './receiver.ts';

/** All that is not the owner's has this word in it. */
const HIDDEN = 'classified';

const people = await startPeople();
const server = await serve({ ...(await sqliteHome()), oidc: { settings: people.oidc.settings } });
const service = server.admin.service();
const agent = await enrol(server.url, service);
const hidden = (name, resource) =>
  allow(`${HIDDEN}-${name}`, resource, { subjects: ['user:alice', `user:${HIDDEN}`] });
await service.apply({
  source: 'platform',
  message: `for ${HIDDEN}`,
  set: {
    groups: { staff: [HIDDEN] },
    roles: { staff: [`user:${HIDDEN}`] },
    policies: [
      allow('own'),
      hidden('tenant', `${HIDDEN}/orders`),
      // An owner may learn the name of a policy that decides in their tenant, and no more of it.
      { ...hidden('both', 'sales/other'), name: 'both', resources: ['sales/other', HIDDEN] },
      deny(`${HIDDEN}-denial`, `${HIDDEN}/orders/audit`),
    ],
  },
});
await service.setMode({ mode: 'shadow', tenant: HIDDEN, confirm: true });
await service.quotas.set({ tenant: HIDDEN, quota: { policies: 1 } });
const revoked = await service.revocations.create({ kind: 'user', user: `${HIDDEN}-user` });
await agent.sync();
const elsewhere = { user: HIDDEN, resource: `persistent://${HIDDEN}/orders/eu` };
await agent.send([
  event(1),
  event(2, elsewhere),
  event(3, { ...elsewhere, allowed: false }),
  event(4, { ...elsewhere, shadow: false }),
  event(5, { user: 'alice', resource: elsewhere.resource }),
  event(6, { user: HIDDEN, resource: undefined, operation: 'cluster.SUPERUSER' }),
]);

const rules = { requesters: ['everyone'], longestMs: 3_600_000 };
const wanted = {
  allow: ['consume'],
  resources: ['sales'],
  user: 'shop',
  durationMs: 60_000,
  reason: 'why',
};
await service.requests.rules.set(rules);
await service.requests.create({ ...wanted, resources: [HIDDEN] });
const requester = await people.signIn(server.url, 'dev');
const request = await requester.service().requests.create(wanted);
await server.admin.webhooks.create({ name: 'own', url: (await startReceiver()).url });
const owner = await server.clientAs('owner', { tenants: ['sales'] });
await owner.service().groups.put('sales/devs', { members: [] });

const TOKENS = {
  nobody: undefined,
  stranger: 'bgt_unknown',
  agent: agent.token,
  requester: requester.token,
  owner: owner.token,
  auditor: (await server.clientAs('auditor')).token,
  administrator: server.token,
};

const ANYBODY = Object.keys(TOKENS);
const ALL_ROLES = ['owner', 'auditor', 'administrator'];
const SIGNED_IN = ['requester', ...ALL_ROLES];
const EDITORS = ['owner', 'administrator'];
const OVERSEERS = ['auditor', 'administrator'];
const ADMINISTRATORS = ['administrator'];

const proposal = { source: 'platform', set: { policies: [allow('own', 'sales/returns')] } };
const question = { user: 'alice', access: 'produce', resource: 'sales/none/eu' };

/** Who is let in at each route and, for those that owners read, a request that succeeds. */
const ROUTES: Record<string, [string[], { body?: object; query?: string }?]> = {
  'GET /healthz': [ANYBODY],
  'GET /readyz': [ANYBODY],
  'GET /metrics': [ANYBODY],
  'GET /openapi.json': [ANYBODY],
  'GET /session': [['nobody', ...SIGNED_IN]],
  'POST /session': [ANYBODY],
  'DELETE /session': [ANYBODY],
  'GET /session/oidc': [ANYBODY],
  'GET /session/callback': [ANYBODY],
  'POST /agent/sync': [['agent']],
  'POST /agent/snapshot': [['agent']],
  'POST /agent/events': [['agent']],

  'GET /services': [ALL_ROLES],
  'POST /services': [ADMINISTRATORS],
  'GET ~': [ALL_ROLES],
  'DELETE ~': [ADMINISTRATORS],
  'PUT ~/mode': [ADMINISTRATORS],
  'GET ~/mode/impact': [OVERSEERS, { query: 'mode=shadow' }],
  'GET ~/quotas': [ALL_ROLES],
  'PUT ~/quotas': [ADMINISTRATORS],
  'GET ~/recovery': [OVERSEERS],
  'GET ~/recovery/impact': [OVERSEERS],
  'POST ~/recovery': [ADMINISTRATORS],
  'POST ~/plan': [ALL_ROLES, { body: proposal }],
  'POST ~/apply': [EDITORS],
  'GET ~/sources': [ALL_ROLES],
  'PATCH ~/sources/{source}': [EDITORS],
  'GET ~/export': [ALL_ROLES],
  'GET ~/revisions': [ALL_ROLES],
  'GET ~/revisions/{revision}': [ALL_ROLES],
  'POST ~/rollback/plan': [ALL_ROLES, { body: { to: 0 } }],
  'POST ~/rollback': [EDITORS],
  'POST ~/rollout': [ALL_ROLES, { body: { timeoutMs: 0 } }],
  'POST ~/check': [ALL_ROLES, { body: { question } }],
  'GET ~/snapshot': [OVERSEERS],

  'POST ~/impact': [ALL_ROLES, { body: proposal }],
  'POST ~/rollback/impact': [ALL_ROLES, { body: { to: 0 } }],
  'POST ~/who-can': [ALL_ROLES, { body: { resource: 'sales/orders/eu' } }],
  'POST ~/what-can': [ALL_ROLES, { body: { user: 'alice' } }],
  'POST ~/draft': [ALL_ROLES, { body: { question } }],
  'GET ~/review': [ALL_ROLES],
  'GET ~/suggestions': [ALL_ROLES],
  'GET ~/shadow': [ALL_ROLES],
  'GET ~/lookup': [ALL_ROLES],
  'GET ~/connection': [OVERSEERS],
  'PUT ~/connection': [ADMINISTRATORS],
  'DELETE ~/connection': [ADMINISTRATORS],
  'POST ~/connection/test': [ADMINISTRATORS],

  'GET ~/policies': [ALL_ROLES],
  'POST ~/policies': [EDITORS],
  'GET ~/policies/{name}': [ALL_ROLES],
  'PUT ~/policies/{name}': [EDITORS],
  'DELETE ~/policies/{name}': [EDITORS, { query: 'revision=99' }],
  'GET ~/groups': [ALL_ROLES],
  'GET ~/groups/{name}': [ALL_ROLES],
  'GET ~/groups/{name}/uses': [ALL_ROLES],
  'PUT ~/groups/{name}': [EDITORS],
  'PATCH ~/groups/{name}': [EDITORS],
  'DELETE ~/groups/{name}': [EDITORS],
  'GET ~/roles': [ALL_ROLES],
  'GET ~/roles/{name}': [OVERSEERS],
  'GET ~/roles/{name}/uses': [OVERSEERS],
  'PUT ~/roles/{name}': [ADMINISTRATORS],
  'PATCH ~/roles/{name}': [ADMINISTRATORS],
  'DELETE ~/roles/{name}': [ADMINISTRATORS],
  'GET ~/revocations': [OVERSEERS],
  'POST ~/revocations': [ADMINISTRATORS],
  'GET ~/revocations/{id}/doubts': [OVERSEERS],
  'DELETE ~/revocations/{id}': [ADMINISTRATORS],

  'GET /requestable': [SIGNED_IN],
  'GET ~/request-rules': [OVERSEERS],
  'PUT ~/request-rules': [ADMINISTRATORS],
  'DELETE ~/request-rules': [ADMINISTRATORS],
  'GET ~/requests': [SIGNED_IN],
  'POST ~/requests': [SIGNED_IN],
  'GET ~/requests/{id}': [SIGNED_IN],
  'POST ~/requests/{id}/withdraw': [SIGNED_IN],
  'POST ~/requests/{id}/preview': [EDITORS],
  'POST ~/requests/{id}/approve': [EDITORS],
  'POST ~/requests/{id}/deny': [EDITORS],
  'GET ~/tenants': [OVERSEERS],
  'POST ~/tenants': [ADMINISTRATORS],
  'GET /webhooks': [OVERSEERS],
  'POST /webhooks': [ADMINISTRATORS],
  'DELETE /webhooks/{name}': [ADMINISTRATORS],
  'GET /webhooks/{name}/deliveries': [OVERSEERS],
  'POST /webhooks/{name}/test': [ADMINISTRATORS],
  'POST /webhooks/{name}/retry': [ADMINISTRATORS],

  'GET ~/events': [ALL_ROLES],
  'GET ~/events/export': [ALL_ROLES, { query: 'format=csv' }],
  'GET ~/events/feed': [ALL_ROLES, { query: 'after=0' }],
  'GET ~/activity': [ALL_ROLES],
  'GET ~/metrics': [ALL_ROLES],
  'GET /journal': [OVERSEERS],
  'GET /journal/feed': [OVERSEERS, { query: 'after=0' }],

  'GET ~/agents': [OVERSEERS],
  'DELETE ~/agents/{instance}': [ADMINISTRATORS],
  'GET ~/agent-tokens': [OVERSEERS],
  'POST ~/agent-tokens': [ADMINISTRATORS],
  'DELETE ~/agent-tokens/{id}': [ADMINISTRATORS],
  'GET /api-tokens': [OVERSEERS],
  'POST /api-tokens': [ADMINISTRATORS],
  'DELETE /api-tokens/{id}': [ADMINISTRATORS],
  'GET /members': [OVERSEERS],
  'PUT /members/{member}': [ADMINISTRATORS],
  'DELETE /members/{member}': [ADMINISTRATORS],
  'GET /keys': [OVERSEERS],
  'POST /keys/rotate': [ADMINISTRATORS],
  'POST /keys/rotate-root': [ADMINISTRATORS],
  'POST /keys/revoke-retired-tokens': [ADMINISTRATORS],
  'POST /api-tokens/rotate': [ADMINISTRATORS],
  'POST /sessions/end': [ADMINISTRATORS],
  'GET /backup': [ADMINISTRATORS],
};

const openApi = await (await fetch(`${server.url}/openapi.json`)).json();
const served = Object.entries(openApi.paths).flatMap(([path, methods]) =>
  Object.entries(methods).map(([lower, { operationId, responses }]) => {
    const method = lower.toUpperCase();
    const short = path.replace('/api/v1', '').replace('/services/{service}', '~');
    return { name: `${method} ${short}`, method, path, operationId, responses };
  }),
);

async function call({ name, method, path }, caller: string) {
  const { body, query = '' } = ROUTES[name]?.[1] ?? {};
  const values = {
    '{service}': 'pulsar',
    '{revision}': '1',
    ...(path.endsWith('doubts') && { '{id}': revoked.id }),
    ...(path.endsWith('requests/{id}') && { '{id}': request.id }),
    ...(/roles|webhooks/.test(path) && method === 'DELETE' && { '{name}': 'none' }),
    ...(path.includes('roles') && method !== 'DELETE' && { '{name}': 'staff' }),
    ...(path.includes('groups') && {
      '{name}': `sales%2F${method === 'DELETE' ? 'none' : 'devs'}`,
    }),
  };
  const address = `${server.url}${path.replace(/{\w+}/g, (it) => values[it] ?? 'own')}?${query}`;
  const headers = {
    'x-requested-with': 'beamgate',
    ...(body && { 'content-type': 'application/json' }),
    ...(TOKENS[caller] && { authorization: `Bearer ${TOKENS[caller]}` }),
  };
  const response = await fetch(address, { method, headers, body: JSON.stringify(body) });
  return { status: response.status, text: await response.text() };
}

test('every route is listed here', () => {
  expect(served.map(({ name }) => name).sort()).toEqual(Object.keys(ROUTES).sort());
});

describe.each(served)('$name', (route) => {
  const [audience] = ROUTES[route.name] ?? [];

  test('lets in exactly its audience', async () => {
    const admitted = [];
    for (const caller of ANYBODY) {
      const { status } = await call(route, caller);
      expect(status).toBeLessThan(500);
      if (route.operationId === 'deleteRequestRules') await service.requests.rules.set(rules);
      if (![401, 403, 429].includes(status)) admitted.push(caller);
    }
    expect(admitted).toEqual(audience);
  });

  test('is described in full', () => {
    const [status] = Object.keys(route.responses);
    expect(status).toMatch(/^(200|204|302)$/);
    if (status === '200') expect(route.responses[200].content).toBeDefined();
    expect(JSON.stringify(route.responses)).not.toMatch(
      /"schema":{(}|"type":"object"(}|,"description))/,
    );
  });

  const { response } = CONTRACT[route.operationId] ?? {};
  // That has an answer only after a restore.
  const hasAnswer = response && route.operationId !== 'recoveryImpact';
  const isReading = audience === ALL_ROLES || (audience === SIGNED_IN && route.method === 'GET');
  if (hasAnswer && (isReading || audience === OVERSEERS)) {
    test('answers with what its schema says, and no more', async () => {
      const { status, text } = await call(route, 'auditor');
      expect(status, text).toBe(200);
      expect(response.parse(JSON.parse(text))).toEqual(JSON.parse(text));
    });
  }

  if (!isReading) return;
  if (audience === SIGNED_IN) {
    test("shows a requester nothing of anybody else's", async () => {
      const { status, text } = await call(route, 'requester');
      expect(status, text).toBe(200);
      expect(text).not.toContain(HIDDEN);
    });
  }

  test("shows an owner nothing of another tenant's, and changes nothing", async () => {
    const [before] = await server.admin.journal({ limit: 1 });
    const { status, text } = await call(route, 'owner');
    expect(status, text).toBe(200);
    expect(text).not.toContain(HIDDEN);
    expect((await call(route, 'auditor')).status).toBe(200);
    expect(await server.admin.journal({ limit: 1 })).toEqual([before]);
  });
});

test('an auditor does see what is hidden from an owner', async () => {
  const telling = [
    'GET ~',
    'POST ~/plan',
    'GET ~/revisions',
    'POST ~/check',
    'GET ~/activity',
    'GET ~/metrics',
    'GET ~/requests',
  ];
  for (const route of served.filter(({ name }) => telling.includes(name))) {
    expect((await call(route, 'auditor')).text, route.name).toContain(HIDDEN);
  }
});

test('a route that does not say who may call it cannot be added', () => {
  const app = Fastify();
  guard(app, undefined, undefined);
  expect(() => app.get('/open', async () => 'open')).toThrow('does not say who may call it');
});

test.each([
  ['POST', '/services', '{"name": ', 400, 'JSON'],
  ['POST', '/services', '{"name": "a", "__proto__": {}}', 400, 'JSON'],
  ['POST', '/services', '{"nmae": "a"}', 400, 'did you mean `name`?'],
  ['POST', '/services', `"${'x'.repeat(2 ** 20)}"`, 413, 'too large'],
  ['POST', '/services/pulsar/apply', `${'['.repeat(1e5)}${']'.repeat(1e5)}`, 400, 'a mapping'],
  ['POST', '/services/pulsar/apply', '{"set": ', 400, 'JSON'],
  ['POST', '/services/pulsar/apply', '{"set": {"groups": {"__proto__": []}}}', 400, 'JSON'],
  ['POST', '/services/pulsar/check', `"${'x'.repeat(2 ** 20)}"`, 413, 'too large'],
  ['GET', '/services/%ff', undefined, 400, 'url'],
  ['GET', '/services/pulsar/events?limit=many', undefined, 400, 'limit'],
  ['GET', '/services/pulsar/revisions/2147483647', undefined, 404, 'no revision'],
  ['GET', '/nothing', undefined, 404, 'no route'],
])('%s %s with bad input %# gets a clear error', async (method, path, body, status, words) => {
  const headers = { authorization: `Bearer ${server.token}`, 'content-type': 'application/json' };
  const response = await fetch(`${server.url}/api/v1${path}`, { method, headers, body });
  expect(JSON.stringify((await response.json()).error)).toContain(words);
  expect(response.status).toBe(status);
});
