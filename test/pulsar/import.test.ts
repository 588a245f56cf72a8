// What a broker's random grants do not reach; test/broker/migration has the proof on a real one.
import { readFileSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { compile, Engine, formatPolicySet, parsePolicyFiles } from '../../src/policy/index.ts';
import { DIFFERENCES } from '../../src/pulsar/import/differences.ts';
import { translate } from '../../src/pulsar/import/translate.ts';
import { PulsarSettings } from '../../src/pulsar/settings.ts';

const mapOf = (entries = {}) => new Map(Object.entries(entries));

/** Imports one tenant's namespaces, and decides by the file that is written. */
function imported(namespaces, more = {}, admins = [], replicators = undefined) {
  const settings = new PulsarSettings('live', mapOf({ authorizationEnabled: 'true', ...more }));
  const grants = Object.entries(namespaces).map(([name, it]) => [
    name,
    {
      roles: mapOf(it.roles),
      topics: new Map(Object.entries(it.topics ?? {}).map(([topic, own]) => [topic, mapOf(own)])),
      subscriptions: mapOf(it.subscriptions),
      prefixMode: false,
      clusters: it.clusters ?? ['standalone'],
    },
  ]);
  const tenants = [{ name: 't', admins, namespaces: new Map(grants) }];
  const { set, differences } = translate({ settings, tenants }, replicators);
  const text = formatPolicySet(set);
  const read = parsePolicyFiles([{ file: 'imported.yaml', text }]);
  expect(read.problems).toEqual([]);
  const engine = new Engine(compile(read.set));
  return {
    text,
    policies: set.policies,
    cases: (kind) => differences.find((it) => it.kind === kind)?.cases,
    can: (user, access, resource = 't/n/x', subscription = undefined) =>
      engine.decide({ user, access, resource, subscription, at: 0 }, { cluster: 'standalone' })
        .allowed,
  };
}

test.each(['app*', '*', '{user}', 'a\\b', ' spaced ', 'group:x', '__proto__', 'null', '#é/|@'])(
  'the role %j stays a literal name',
  (role) => {
    const granted = imported({ 't/n': { roles: { [role]: ['produce'] } } });
    const admin = imported({}, { authorizationAllowWildcardsMatching: 'true' }, [role]);
    for (const { can } of [granted, admin]) {
      expect([role, 'app1', 'spaced'].map((user) => can(user, 'produce'))).toEqual([
        true,
        false,
        false,
      ]);
    }
  },
);

test('a wildcard counts at one end at a time, and its loss of the anonymous role is reported', () => {
  const settings = { authorizationAllowWildcardsMatching: 'true', anonymousUserRole: 'anon' };
  const roles = { '*mid*': ['produce'], 'an*': ['consume'] };
  const { can, cases } = imported({ 't/n': { roles } }, settings);
  expect(['*mid1', '1mid*', '1mid1'].map((user) => can(user, 'produce'))).toEqual([
    true,
    true,
    false,
  ]);
  expect(cases('anonymous-role')).toEqual([{ resource: 't/n', role: 'an*' }]);
});

test('a name that no policy can spell loses its grant, keeps its limit, and is reported', () => {
  const odd = ['bell\u0007', '\ttab', 'x'.repeat(2000)];
  const { can, cases } = imported({
    't/east/old': { roles: { app: ['produce'] } },
    't/n': {
      roles: { 'new\nline': ['produce'], app: ['consume'] },
      topics: { 'persistent://t/n/a\u0007': { app: ['produce'] } },
      subscriptions: { ...Object.fromEntries(odd.map((it) => [it, ['other']])), open: [] },
    },
  });
  expect(odd.map((it) => can('app', 'consume', 't/n/x', it))).toEqual([false, false, false]);
  expect(can('app', 'consume', 't/n/x', 'open')).toBe(true);
  expect(can('app', 'produce', 't/east/old')).toBe(false);
  expect(cases('unsupported-names')).toHaveLength(6);
});

test("partitions that repeat their topic's grants are no difference", () => {
  const grant = { app: ['produce'] };
  const topics = {
    'persistent://t/n/x': grant,
    'persistent://t/n/x-partition-0': grant,
    'persistent://t/n/x-partition-1': { ...grant, odd: ['consume'] },
  };
  const { cases, policies } = imported({ 't/n': { topics } });
  expect(policies).toMatchObject([{ subjects: ['user:app'], resources: ['t/n/x'] }]);
  expect(cases('partition-grants')).toEqual([
    { resource: 'persistent://t/n/x-partition-1', role: 'odd' },
  ]);
});

test('superusers become admins; a limited proxy and a foreign provider are reported', () => {
  const settings = {
    superUserRoles: 'root, gate',
    proxyRoles: 'gate, edge',
    authorizationProvider: 'x.Y',
  };
  const { can, cases } = imported({}, settings);
  expect(can('root', 'admin_tenant', 'any')).toBe(true);
  expect(cases('proxy-itself')).toEqual([{ role: 'edge' }, { role: 'gate' }]);
  expect(cases('proxy-roles')).toEqual([{ role: 'edge' }]);
  expect(cases('other-provider')).toEqual([]);
  expect(imported({}).cases('other-provider')).toBeUndefined();
});

test('the order in which Pulsar lists grants does not alter the file', () => {
  const roles = Object.entries({ a: ['produce'], b: ['consume'], c: ['produce'] });
  const listed = (order) => {
    const own = Object.fromEntries(order(roles));
    const topics = Object.fromEntries(
      order(['x', 'y']).map((it) => [`persistent://t/n/${it}`, own]),
    );
    const subscriptions = Object.fromEntries(
      order(['s', 'u']).map((it) => [it, order(['a', 'b'])]),
    );
    return imported({ 't/n': { roles: own, topics, subscriptions } }).text;
  };
  expect(listed((it) => it.toReversed())).toBe(listed((it) => it));
});

test('topics with the same grants share a policy, up to the longest list that one may have', () => {
  const topics = Array.from({ length: 10_001 }, (_, n) => [
    `persistent://t/n/${n}`,
    { app: ['produce'] },
  ]);
  const { policies } = imported({ 't/n': { topics: Object.fromEntries(topics) } });
  expect(policies.map((it) => it.resources.length)).toEqual([10_000, 1]);
});

test('docs/reference/import.md lists every difference with its effect', () => {
  const page = readFileSync(new URL('../../docs/reference/import.md', import.meta.url), 'utf8');
  for (const [kind, { effect }] of Object.entries(DIFFERENCES)) {
    expect(page).toContain(`| \`${kind}\` | ${effect} |`);
  }
});

test("a proxy's role gets no policy, since its WebSockets' users would have that access", () => {
  const roles = { edge: ['consume'], app: ['consume'] };
  const settings = { superUserRoles: 'gate', proxyRoles: 'gate, edge' };
  const { can } = imported({ 't/n': { roles } }, settings, ['edge']);
  expect(['app', 'edge', 'gate'].filter((role) => can(role, 'consume'))).toEqual(['app']);
});

describe('`__change_events`', () => {
  const roles = { app: ['produce'], 'from-*': ['produce'], reader: ['consume'], edge: ['produce'] };
  const namespaces = { 't/far': { roles, clusters: ['standalone', 'west'] }, 't/near': { roles } };
  const settings = { authorizationAllowWildcardsMatching: 'true', proxyRoles: 'edge' };
  const writers = ({ can }, namespace) =>
    ['app', 'from-west', 'reader', 'edge', 'lead'].filter((user) =>
      can(user, 'produce', `${namespace}/__change_events`),
    );

  test('stays open to whoever may be the replicator, only where there is replication', () => {
    const result = imported(namespaces, settings, ['lead']);
    expect(writers(result, 't/far')).toEqual(['app', 'from-west', 'lead']);
    expect(writers(result, 't/near')).toEqual([]);
    expect(result.cases('replicators')).toEqual(
      ['app', 'from-*', 'lead'].map((role) => ({ resource: 't/far', role })),
    );
  });

  test('is open to named replicators alone, wherever they could write before', () => {
    const result = imported(namespaces, settings, ['lead'], ['from-west', 'reader']);
    expect(writers(result, 't/far')).toEqual(['from-west']);
    expect(writers(result, 't/near')).toEqual(['from-west']);
    expect(result.cases('replicators')).toBeUndefined();
  });
});
