import fc from 'fast-check';
import { expect, test } from 'vitest';
import {
  escapePattern,
  formatProblem,
  parsePolicyFiles,
  readUser,
  spellUser,
  validatePolicySet,
} from '../../src/policy/index.ts';

const POLICY = { name: 'p', deny: ['consume'], subjects: ['everyone'], resources: ['t'] };
const policy = (fields) => ({ policies: [{ ...POLICY, ...fields }] });

const LISTS = {
  subjects: (entry) => policy({ subjects: [entry] }),
  exceptSubjects: (entry) => policy({ except: { subjects: [entry] } }),
  role: (entry) => ({ roles: { r: [entry] } }),
  group: (entry) => ({ groups: { g: [entry] } }),
  resources: (entry) => policy({ resources: [entry] }),
  exceptResources: (entry) => policy({ except: { resources: [entry] } }),
  subscriptions: (entry) => policy({ subscriptions: [entry] }),
  addresses: (entry) => policy({ addresses: [entry] }),
  deny: (entry) => policy({ deny: [entry] }),
  clusters: (entry) => policy({ deny: ['admin'], resources: undefined, clusters: [entry] }),
};
const problemsIn = (list, entry) => validatePolicySet(LISTS[list](entry)).problems;

test('one space too many is refused, with its line and a hint', () => {
  const text = `policies:
  - name: keep-out
    deny: [all]
    resources: [sales]
    subjects:
      - user:mallory
       - user:eve
`;
  const [problem] = parsePolicyFiles([{ file: 'p.yaml', text }]).problems;
  expect(formatProblem(problem)).toBe(
    'p.yaml:6:9: `user:mallory - user:eve` looks like several entries run together',
  );
  expect(problem.hint).toContain('line up the `-` of each');
});

test.each([
  ['groups:\n  g:\n    - Mallory\n      Eve\n', 'p.yaml:3:7: `Mallory Eve` looks like several'],
  ['groups:\n  g: [CN=ann,O=Acme]\n', 'p.yaml:2:14: a comma makes `O=Acme` an entry'],
])('what YAML joins or splits in %j is refused', (text, words) => {
  expect(formatProblem(parsePolicyFiles([{ file: 'p.yaml', text }]).problems[0])).toContain(words);
});

test.each([
  ['subscriptions', 'billing-* audit-*'],
  ['subjects', 'user:mallory, user:eve'],
  ['subjects', 'user:mallory,user:eve'],
  ['subjects', 'user:mallory user:eve'],
  ['subjects', 'user:mallory, eve'],
  ['subjects', 'user:CN=ann, O=Acme - user:CN=bob, O=Acme'],
  ['subjects', 'token-group:Sales - token-group:Legal'],
  ['subjects', 'token-group:contractors, interns'],
  ['subjects', 'token-group:interns - everyone'],
  ['subjects', 'everyone - user:eve'],
  ['exceptSubjects', 'user:ann; user:bob'],
  ['role', 'user:ann - token-group:ops'],
  ['group', 'mallory - eve'],
  ['group', 'Mallory - Eve'],
  ['group', 'mallory,eve'],
  ['group', 'a@example.com b@example.com'],
  ['group', 'CN=ann, O=Acme - CN=bob, O=Acme'],
  ['resources', 'sales/orders/eu - hr'],
  ['resources', 'sales/orders, hr/pay'],
  ['resources', 'persistent://sales/orders/eu, persistent://sales/orders/us'],
  ['exceptResources', 't/orders/eu, hr'],
  ['subscriptions', 'billing-* - audit'],
  ['addresses', '10.0.0.1, 10.0.0.2'],
  ['deny', 'produce - consume'],
  ['clusters', 'east, west'],
])('in %s, `%s` is several', (list, entry) => {
  expect(problemsIn(list, entry)).toMatchObject([
    { message: expect.stringContaining('several entries'), hint: expect.any(String) },
  ]);
});

test.each([
  ['subjects', 'user:CN=ann, O=Acme'],
  ['subjects', 'user:CN=ann, OU=Sales - EMEA, O=Acme, Inc.'],
  ['subjects', 'user:*, O=Acme'],
  ['subjects', 'user:Doe, Jane'],
  ['subjects', 'user:system:serviceaccount:user:loader'],
  ['subjects', 'token-group:Sales - EMEA'],
  ['subjects', 'token-group:Research, Development'],
  ['subjects', 'token-group:cn=ops,ou=groups'],
  ['group', 'Ann Lee'],
  ['group', 'ann-lee'],
  ['group', 'mallory\\ -\\ eve'],
  ['resources', 'sales/orders/late orders'],
  ['resources', 'sales/orders/a\\,b'],
])('in %s, `%s` is one name', (list, entry) => {
  expect(problemsIn(list, entry)).toEqual([]);
});

const names = fc
  .array(fc.constantFrom('a', 'B', ' ', ',', ';', '-', '@', '=', '\\', '*', 'user:', 'user\\:'), {
    minLength: 1,
    maxLength: 8,
  })
  .map((pieces) => pieces.join(''));

test('any real name can be written in a policy, and typed', () => {
  const canBeSpelled = (name) => {
    expect(problemsIn('subjects', `user:${escapePattern(name)}`)).toEqual([]);
    expect(problemsIn('subscriptions', escapePattern(name))).toEqual([]);
    expect(readUser(spellUser(name))).toBe(name);
  };
  fc.assert(fc.property(names, canBeSpelled), { seed: 1, numRuns: 3000 });
});
