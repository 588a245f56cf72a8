// `npx vitest run test/docs --update` writes the page's table anew.
import { expect, test } from 'vitest';
import { ROUTES } from '../../src/policy/index.ts';
import { ROUTE_TABLE } from '../../src/policy/route-table.ts';
import { read, table } from './pages.ts';

const HEADING = '## The table\n';
const code = (words) =>
  words
    .trim()
    .split(/\s+/)
    .map((it) => `\`${it}\``)
    .join(', ');

test('docs/reference/routes.md is current', async () => {
  const sections = Object.entries(ROUTE_TABLE).flatMap(([beginnings, rows]) => [
    `### ${code(beginnings)}`,
    table(
      ['Method', 'Ending', 'Operation'],
      rows.map(([methods, endings, operation]) => [
        methods.replaceAll(' ', ', '),
        code(endings),
        operation ? code(operation) : 'As Pulsar asks',
      ]),
    ),
  ]);
  const [prose] = read('docs/reference/routes.md').split(HEADING);
  await expect(`${prose}${HEADING}\n${sections.join('\n\n')}\n`).toMatchFileSnapshot(
    '../../docs/reference/routes.md',
  );
});

test('no route has two rows', () => {
  const names = ROUTES.flatMap(({ routes }) => routes);
  expect(names.filter((name, at) => names.indexOf(name) !== at)).toEqual([]);
});
