import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { keyOf, Refusal } from '../../src/changes/index.ts';
import { ADMIN, allow, newService } from './service.ts';

const OWNER = { name: 'user:tara', tenants: ['sales'] };
const closed = { name: 'closed', deny: ['produce'], subjects: ['everyone'], resources: ['sales'] };

test('an item stays until the last of its sources drops it', () => {
  const service = newService();
  service.apply('one', { policies: [closed] });
  expect(service.apply('two', { policies: [closed] }).shared).toMatchObject([{ source: 'one' }]);

  expect(service.apply('one', {}).warnings).toEqual([
    'policy `closed` stays in force, since source `two` still declares it',
  ]);
  expect(service.policies()).toEqual({ closed: ['two'] });
  service.apply('two', {});
  expect(service.policies()).toEqual({});
});

test('one of two sources cannot change an item, but can undo a change by hand', () => {
  const service = newService();
  for (const source of ['one', 'two']) service.apply(source, { policies: [closed] });
  const weaker = { ...closed, enabled: false };
  expect(() => service.apply('one', { policies: [weaker] })).toThrow('source `two` too');

  service.commit({ type: 'replace', kind: 'policy', name: 'closed', value: weaker });
  service.apply('one', { policies: [closed] });
  expect(service.now.state.policies).toEqual([closed]);
  expect(() => service.apply('one', { policies: [weaker] })).toThrow(Refusal);
});

test('a policy that is renamed by hand is renamed back by the next apply', () => {
  const service = newService();
  service.apply('one', { policies: [allow('a')] });
  service.commit({ type: 'replace', kind: 'policy', name: 'a', value: allow('b') });
  expect(service.policies()).toEqual({ b: ['one'] });
  service.apply('one', { policies: [allow('a')] });
  expect(service.policies()).toEqual({ a: ['one'] });
});

describe('a default source', () => {
  const apply = (service, defaultSource, set) =>
    service.apply(undefined, { ...set, defaultSource });
  const groups = { staff: ['alice'] };

  test('follows its own files, also when another source joins them', () => {
    const service = newService();
    apply(service, 'p/a.yaml', { policies: [allow('a'), allow('b')] });
    service.apply('other', { policies: [allow('a')] });
    apply(service, 'p/a.yaml', { policies: [allow('a'), allow('c')] });
    expect(service.policies()).toEqual({ a: ['p/a.yaml', 'other'], c: ['p/a.yaml'] });
  });

  test.each([
    ["another's item", 'p/b.yaml', { policies: [allow('a')] }, 'belongs to source'],
    [
      'the same, to take it over',
      'p/b.yaml',
      { policies: [allow('a')], takeOver: true },
      'belongs',
    ],
    ['nothing of its own', 'p/a.yaml', { policies: [allow('x')] }, 'would remove'],
    ['only a group of its own', 'p/a.yaml', { groups, policies: [allow('x')] }, 'would remove'],
    ['nothing', 'p/a.yaml', {}, 'would remove'],
  ])('is refused for files with %s', (_, name, set, words) => {
    const service = newService();
    apply(service, 'p/a.yaml', { groups, policies: [allow('a')] });
    expect(() => apply(service, name, set)).toThrow(words);
  });

  test('must be renamed before its files can state another', () => {
    const service = newService();
    apply(service, 'p/a.yaml', { policies: [allow('a'), allow('b')] });
    const stated = () =>
      service.apply('sales', { policies: [allow('a')], formerSources: ['p/0.yaml', 'p/a.yaml'] });
    expect(stated).toThrow('applied before as source `p/a.yaml`');
    service.commit({ type: 'rename-source', source: 'p/a.yaml', to: 'sales' });
    stated();
    expect(service.policies()).toEqual({ a: ['sales'] });
  });
});

test("an owner can share an administrator's deny policy, and never gets hold of it", () => {
  const service = newService();
  service.apply('platform', { policies: [closed] });
  service.apply('sales', { policies: [closed] }, OWNER);
  for (const attempt of [
    () => service.apply('platform', {}, OWNER),
    () => service.apply('sales', { policies: [closed], takeOver: true }, OWNER),
    () => service.commit({ type: 'rename-source', source: 'platform', to: 'mine' }, OWNER),
    () => service.commit({ type: 'delete', kind: 'policy', name: 'closed' }, OWNER),
  ]) {
    expect(attempt).toThrow("an administrator's deny policy");
  }
  service.apply('sales', {}, OWNER);
  expect(service.policies()).toEqual({ closed: ['platform'] });
});

test("an owner's source cannot keep in force what only an administrator may grant", () => {
  const service = newService();
  const policies = [allow('code', 'sales', { allow: ['functions'] })];
  service.apply('platform', { policies });
  expect(() => service.apply('sales', { policies }, OWNER)).toThrow('grants `functions`');
});

test('a shared item is not renamed by hand, and taking it over names who loses it', () => {
  const service = newService();
  for (const source of ['one', 'two']) service.apply(source, { policies: [closed] });
  const value = { ...closed, name: 'shut' };
  expect(() => service.commit({ type: 'replace', kind: 'policy', name: 'closed', value })).toThrow(
    'several sources',
  );
  expect(service.apply('one', { policies: [closed], takeOver: true }).warnings).toEqual([
    expect.stringContaining('is taken from source `two`'),
  ]);
});

test("an owner cannot begin to use another tenant's source, and is told of one that they share", () => {
  const service = newService();
  service.apply('prod', { policies: [allow('theirs', 'hr')] });
  service.apply('own', { policies: [allow('own')] }, OWNER);
  const rename = (source, to) => () => service.commit({ type: 'rename-source', source, to }, OWNER);
  expect(() => service.apply('prod', { policies: [allow('a')] }, OWNER)).toThrow('is taken');
  expect(rename('own', 'prod')).toThrow('is taken');

  service.apply('prod', { policies: [allow('theirs', 'hr'), allow('a')] });
  expect(rename('prod', 'mine')).toThrow('outside your tenants');
  expect(service.apply('prod', {}, OWNER).warnings).toEqual([
    expect.stringContaining('which stay'),
  ]);
});

test('the stored items are those that the latest files and the edits by hand declare', () => {
  const names = fc.constantFrom('a', 'b', 'c', 'd');
  const content = fc.constantFrom('sales', 'hr');
  const declarations = fc.dictionary(names, content, { noNullPrototype: true });
  const step = fc.oneof(
    fc.record({
      source: fc.constantFrom('x', 'y', 'z'),
      policies: declarations,
      groups: declarations,
    }),
    fc.record({ byHand: names, content }),
  );

  const property = fc.property(fc.array(step, { maxLength: 30, size: 'max' }), (steps) => {
    const service = newService();
    const latest = new Map<string, Map<string, unknown>>();
    const byHand = new Map<string, unknown>();
    const others = (source) =>
      [...latest].flatMap(([name, items]) => (name === source ? [] : [...items]));

    for (const step of steps) {
      if ('byHand' in step) {
        const value = allow(step.byHand, step.content);
        if (service.now.get('policy', value.name)) continue;
        service.commit({ type: 'create', kind: 'policy', name: value.name, value }, ADMIN);
        byHand.set(`policy:${value.name}`, value);
      } else {
        const policies = Object.entries(step.policies).map(([name, it]) => allow(name, it));
        const groups = Object.entries(step.groups).map(([name, it]) => [name, [it]] as const);
        const declared = new Map<string, unknown>([
          ...policies.map((it) => [`policy:${it.name}`, it] as const),
          ...groups.map(([name, it]) => [`group:${name}`, it] as const),
        ]);
        const apply = () =>
          service.apply(step.source, { policies, groups: Object.fromEntries(groups) });
        const disagrees = ([key, value]) =>
          declared.has(key) && JSON.stringify(declared.get(key)) !== JSON.stringify(value);
        if (others(step.source).some(disagrees)) {
          expect(apply).toThrow('with other content');
        } else {
          apply();
          latest.set(step.source, declared);
          for (const key of declared.keys()) byHand.delete(key);
        }
      }
      const stored = new Map(service.now.policyItems.map((it) => [keyOf(it), it.value]));
      expect(stored).toEqual(new Map([...byHand, ...others(undefined)]));
    }
  });
  fc.assert(property, { seed: 14, numRuns: 300 });
});
