import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'vitest';
import { parseAllDocuments } from 'yaml';
import { ROOT } from '../../docs/pages.ts';
import { temporaryDirectory } from '../../store/databases.ts';
import { runProgram } from '../tools.ts';

export const CHART = join(ROOT, 'deploy/chart');

/** What the chart cannot do without. */
export const REQUIRED = { image: { repository: 'beamgate' }, secretName: 'beamgate' };

/** Runs Helm, with these values after any others. */
export function helm(args: string[], values: object) {
  const file = join(temporaryDirectory(), 'values.json');
  writeFileSync(file, JSON.stringify(values));
  return runProgram('helm', ...args, '--values', file);
}

/** The text and the objects of `helm template`. As in Flux, a duplicate key is an error. */
export async function render(args: string[], values: object) {
  const { code, stdout: text, stderr } = await helm(['template', ...args], values);
  expect(code, stderr).toBe(0);
  const documents = parseAllDocuments(text);
  expect(documents.flatMap(({ errors }) => errors.map(String))).toEqual([]);
  const objects = documents.map((it) => it.toJS()).filter(Boolean);
  const find = (kind: string, name = '') =>
    objects.find((it) => it.kind === kind && it.metadata.name.endsWith(name));
  return { text, find };
}
