import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { parse } from 'yaml';
import { AGENT_SETTINGS, agentMistakes } from '../../src/pulsar/agent-settings.ts';

const read = (path: string) => readFileSync(new URL(`../../${path}`, import.meta.url), 'utf8');
const CASES = parse(read('conformance/settings/agent.yaml'));
const REQUIRED = {
  'beamgate.server.url': 'https://beamgate.example.com',
  'beamgate.token.file': 'token',
};

const mistakesIn = (lines: string[][], files = {}) => [
  ...agentMistakes(new Map([...Object.entries(REQUIRED), ...lines]), (path) => files[path]),
];

test.each(CASES.flatMap((it) => (it.each ?? ['']).map((value) => ({ ...it, value }))))(
  '$name: $value',
  ({ settings, value, file = '', refuses, hides }) => {
    const fill = (text: string) => text.replace('$value', () => value);
    const lines = Object.entries(settings).map((line) => line.map(fill));
    const mistakes = mistakesIn(lines, { $file: fill(file) });
    if (!refuses) return expect(mistakes).toEqual([]);
    for (const part of refuses) expect(mistakes[0]?.message).toContain(fill(part));
    if (hides) expect(JSON.stringify(mistakes)).not.toContain(hides);
  },
);

test('docs/reference/agent.md, the rules and the first case name the same settings', () => {
  const table = read('docs/reference/agent.md').split('## Settings')[1].split('\n## ')[0];
  const documented = [...table.matchAll(/^\| `([a-z.]+)` \|/gm)].map(([, name]) => name);
  expect(Object.keys(AGENT_SETTINGS)).toEqual(documented);
  expect(Object.keys(CASES[0].settings)).toEqual(
    expect.arrayContaining(documented.map((name) => `beamgate.${name}`)),
  );
});

test('every mistake is named, where the agent stops at the first', () => {
  const lines = [
    ['beamgateCacheDri', 'cache'],
    ['beamgate.startup.wait.ms', '30s'],
  ];
  expect(mistakesIn(lines)).toMatchObject([
    { hint: 'did you mean `beamgate.cache.dir`?' },
    { message: expect.stringContaining('`30s`') },
  ]);
});

test('a token file that can be read must hold a whole token', () => {
  const token = 'bga_secret.key.01234567-89ab-cdef-0123-456789abcdef';
  expect(mistakesIn([], { token: `\ufeff${token}\r\n` })).toEqual([]);
  expect(mistakesIn([], { token: token.slice(0, -1) })).toEqual([
    { message: '`beamgate.token.file`: `token` holds no agent token (one line, `bga_...`)' },
  ]);
});
