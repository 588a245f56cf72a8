import fc from 'fast-check';
import { expect, test } from 'vitest';
import { compile } from '../../src/policy/index.ts';
import { partsOf } from '../../src/server/snapshots/parts.ts';
import { state } from '../policy/arbitraries.ts';
import { allow } from './fixture.ts';
import { joinParts } from './snapshots.ts';

const byName = (items) => Object.fromEntries(items.map((item) => [item.name, item]));

test('the parts hold the compiled state, also where roles change under policies that stay', () => {
  const property = fc.property(state, (first) => {
    const emptied = Object.fromEntries(Object.keys(first.roles).map((role) => [role, []]));
    for (const service of [first, { ...first, roles: emptied }]) {
      const { subjects, policies, ...rules } = JSON.parse(JSON.stringify(compile(service)));
      const named = (indexes) => indexes?.map((index) => subjects[index].name).sort();
      const sorted = (policy) => ({
        ...policy,
        subjects: policy.subjects.toSorted(),
        exceptSubjects: policy.exceptSubjects?.toSorted(),
      });
      const joined = joinParts(partsOf(service));

      expect(joined.rules).toEqual(rules);
      expect(byName(joined.subjects)).toEqual(byName(subjects));
      expect(byName(joined.policies.map(sorted))).toEqual(
        byName(
          policies.map((policy) => ({
            ...policy,
            subjects: named(policy.subjects),
            exceptSubjects: named(policy.exceptSubjects),
          })),
        ),
      );
    }
  });
  fc.assert(property, { seed: 1, numRuns: 30 });
});

test('a change alters only the parts of what it names', () => {
  const policies = Array.from({ length: 2000 }, (_, index) =>
    allow(`policy-${index}`, 'sales', { subjects: [`user:u${index}`, 'group:staff'] }),
  );
  const before = { groups: { staff: ['alice'] }, roles: {}, policies };
  const held = partsOf(before);
  const news = (change) =>
    partsOf({ ...before, ...change })
      .filter((part) => !held.includes(part))
      .flatMap((part) => Object.keys(JSON.parse(part)));

  expect(held).toHaveLength(129);
  expect(news({ revocations: [{ kind: 'user', user: 'u1' }] })).toEqual(['rules']);
  expect(news({ groups: { staff: [] } })).toEqual(['subjects']);
  expect(news({ policies: [allow('first'), ...policies] })).toEqual(['subjects', 'policies']);
});
