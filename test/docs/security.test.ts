import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { GAPS } from '../../src/pulsar/gaps.ts';
import { ROOT, read, table } from './pages.ts';

const sentence = (text: string) => text[0].toUpperCase() + text.slice(1);

/** The table on a page that has this header. */
const tableOf = (page: string, header: string[]) =>
  read(page)
    .split('\n\n')
    .find((block) => block.startsWith(table(header, [])))
    ?.trim();

test('SECURITY.md lists the gaps that doctor knows', () => {
  const header = ['Gap', 'Pulsar', 'Remedy'];
  const rows = GAPS.map(({ problem, advisories, closedIn, remedy }) => [
    sentence(advisories ? `${problem} (${advisories.join(', ')})` : problem),
    closedIn ? `Before ${closedIn.join(', ')}` : 'All',
    sentence(remedy),
  ]);
  expect(tableOf('SECURITY.md', header)).toBe(table(header, rows));
});

test('CONTRIBUTING.md counts what the route test counted', () => {
  const header = ['Pulsar', 'Routes', 'Calls', 'Not covered'];
  const folder = 'test/broker/routes/not-covered';
  const rows = readdirSync(join(ROOT, folder)).map((file) => {
    const [summary] = read(join(folder, file)).split('\n');
    return [file.replace('.txt', ''), ...summary.match(/\d+/g)];
  });
  expect(tableOf('CONTRIBUTING.md', header)).toBe(table(header, rows));
});
