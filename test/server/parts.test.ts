import fc from 'fast-check';
import { expect, test } from 'vitest';
import { PartWriter } from '../../src/server/snapshots/parts.ts';
import { state } from '../policy/arbitraries.ts';
import { allow } from './fixture.ts';

const write = (writer, service) => writer.write(service).map((line) => `${line.bytes}`);

test('what a writer wrote before makes no difference to what it writes', () => {
  const emptied = (members) => Object.fromEntries(Object.keys(members).map((name) => [name, []]));
  const property = fc.property(state, state, (first, unrelated) => {
    const writer = new PartWriter();
    const revisions = [
      first,
      { ...first, roles: emptied(first.roles) },
      first,
      { ...first, groups: emptied(first.groups) },
      { ...first, policies: first.policies.slice(1) },
      { ...first, policies: first.policies.map((policy) => ({ ...policy, enabled: false })) },
      unrelated,
    ];
    for (const service of revisions) {
      expect(write(writer, service)).toEqual(write(new PartWriter(), service));
    }
  });
  fc.assert(property, { seed: 1, numRuns: 30 });
});

test('a change alters only the part that it is in', () => {
  const policies = Array.from({ length: 2000 }, (_, index) =>
    allow(`policy-${index}`, 'sales', { subjects: [`user:u${index}`, 'group:staff'] }),
  );
  const before = { groups: { staff: ['alice'], guests: [] }, roles: {}, policies };
  const held = write(new PartWriter(), before);
  const news = (change) =>
    write(new PartWriter(), { ...before, ...change })
      .filter((part) => !held.includes(part))
      .flatMap((part) => Object.keys(JSON.parse(part)));

  expect(held).toHaveLength(1 + 2 + 64);
  expect(news({ revocations: [{ kind: 'user', user: 'u1' }] })).toEqual(['rules']);
  expect(news({ groups: { staff: [], guests: [] } })).toEqual(['subjects']);
  expect(news({ policies: [allow('first'), ...policies] })).toEqual(['policies']);
});
