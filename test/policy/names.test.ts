import fc from 'fast-check';
import { expect, test } from 'vitest';
import {
  escapeMember,
  escapePattern,
  escapeResource,
  groupMembersSchema,
  InputError,
  Pattern,
  parseResourceName,
  readResourcePattern,
} from '../../src/policy/index.ts';
import { matches } from './reference.ts';

const check = (...property) => fc.assert(fc.property(...property), { seed: 1, numRuns: 3000 });
const textOf = (pieces, minLength = 0) =>
  fc.array(fc.constantFrom(...pieces), { minLength, maxLength: 6 }).map((it) => it.join(''));
const awkward = textOf(
  ['a', ' ', '*', '?', '\\', '/', '{user}', '{', 'user:', '🙂', ',', ' - ', '@'],
  1,
);

test('a pattern means what its regular expression means', () => {
  const pattern = textOf(['a', 'b', '🙂', '*', '?', '\\*', '\\\\', '{user}'], 1);
  check(pattern, textOf(['a', 'a', 'b', '🙂', '*', '\\']), (source, name) => {
    expect(new Pattern(source).matches(name, 'a*')).toBe(matches(source, name, 'a*'));
  });
});

// A matcher that backtracked over every star would not finish this.
test('a pattern of many stars is settled', () => {
  expect(new Pattern(`${'*a'.repeat(500)}b`).matches('a'.repeat(5000), 'u')).toBe(false);
});

test('an escaped name is read back as just that name', () => {
  check(awkward, (name) => {
    expect(new Pattern(escapePattern(name)).literal).toBe(name);
    expect(new Pattern(groupMembersSchema.parse([escapeMember(name)])[0]).literal).toBe(name);
    const parts = readResourcePattern(escapeResource(['t', 'ns', name]));
    expect(parts.map((part) => part.literal)).toEqual(['t', 'ns', name]);
  });
});

test('a name is split into at most three parts, none empty, or refused', () => {
  const scraps = [
    'persistent://',
    'topic://',
    'segment://',
    'x',
    '/',
    '/',
    '-partition-',
    '0',
    '\\',
    ' ',
  ];
  check(textOf(scraps), fc.constantFrom(parseResourceName, readResourcePattern), (text, read) => {
    let parts = [];
    try {
      parts = read(text).map((part) => part.source ?? part);
    } catch (error) {
      expect(error).toBeInstanceOf(InputError);
      return;
    }
    expect([1, 2, 3]).toContain(parts.length);
    expect(parts.slice(0, 2)).not.toContain('');
  });
});

test.each([
  ['persistent://t/ns/x-partition-2147483647', 'x'],
  ['t/ns/x-partition-2147483648', 'x-partition-2147483648'],
  ['t/ns/x-partition--1', 'x-partition--1'],
  ['t/ns/x%2Fy', 'x%2Fy'],
  ['topic://t/ns/a/b', 'a/b'],
  ['segment://t/ns/a/b/0000-ffff-0', 'a/b'],
])('`%s` is decided as topic `%s`', (name, topic) => {
  expect(parseResourceName(name)).toEqual(['t', 'ns', topic]);
});
