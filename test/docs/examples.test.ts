import { existsSync, mkdirSync, symlinkSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { loadProgram } from '../../src/cli/program.ts';
import { formatProblem, parsePolicyFiles } from '../../src/policy/index.ts';
import { RULES } from '../interop/watch/rules.ts';
import { temporaryDirectory } from '../store/databases.ts';
import { blocksOf, PAGES, ROOT, read } from './pages.ts';
import { Terminal } from './terminal.ts';

const program = await loadProgram();

function anchorsOf(page) {
  const headings = [...read(page).matchAll(/^#+ (.*)$/gm)];
  return headings.map(([, title]) =>
    title
      .toLowerCase()
      .replace(/[^\w -]/g, '')
      .replaceAll(' ', '-'),
  );
}

/** The command and options in a line that `beamgate` does not have. */
function unknownWords(line) {
  const words = line
    .replace(/'[^']*'|"[^"]*"/g, 'quoted')
    .split(/ [|>#&;]/)[0]
    .trim()
    .split(/\s+/);
  let command = program;
  const options = [{ long: '--help' }, ...program.options];
  while (command.commands.length > 0 && words[0] && !words[0].startsWith('-')) {
    const subcommand = command.commands.find((it) => it.name() === words[0]);
    if (!subcommand) break;
    command = subcommand;
    options.push(...command.options);
    words.shift();
  }
  if (command === program && /^[a-z]/.test(words[0])) return [words[0]];
  // A group of commands may have a default one.
  options.push(...command.commands.flatMap((it) => it.options));
  const flags = words.filter((word) => /^--?[a-z]/.test(word)).map((word) => word.split('=')[0]);
  return flags.filter(
    (flag) => !options.some(({ short, long }) => flag === short || flag === long),
  );
}

describe.each(PAGES)('%s', (page) => {
  test('has only links that lead somewhere', () => {
    const broken = [...read(page).matchAll(/\]\((?!https?:)([^)#]*)(?:#([^)]*))?\)/g)].filter(
      ([, file, anchor]) => {
        const target = file ? join(dirname(page), file) : page;
        return !existsSync(join(ROOT, target)) || (anchor && !anchorsOf(target).includes(anchor));
      },
    );
    expect(broken.map(([link]) => link)).toEqual([]);
  });

  test('shows only valid policies', () => {
    const samples = blocksOf(page).filter(
      ({ language, text }) => language === 'yaml' && /^policies:/m.test(text),
    );
    const problems = samples.flatMap(
      ({ text }) => parsePolicyFiles([{ file: page, text }]).problems,
    );
    expect(problems.map(formatProblem)).toEqual([]);
  });

  test('shows only commands and options that exist', () => {
    const lines = read(page)
      .replaceAll('\\\n', '')
      .matchAll(/(?:^ *|[`|$] ?|npx )beamgate ([^`\n]*)/gm);
    expect([...lines].flatMap(([, line]) => unknownWords(line))).toEqual([]);
  });
});

test.each([
  [['README.md'], 1],
  [['docs/guides/policies.md', 'docs/reference/api.md'], 4],
])('%s prints what it shows', async (pages, commands) => {
  const folder = temporaryDirectory();
  mkdirSync(join(folder, 'node_modules'));
  symlinkSync(ROOT, join(folder, 'node_modules/beamgate'));
  expect(await new Terminal(folder).follow(pages.flatMap((it) => blocksOf(it)))).toBe(commands);
});

test('the index names every page', () => {
  const pages = PAGES.filter((page) => page.startsWith('docs/') && page !== 'docs/README.md');
  const index = read('docs/README.md');
  expect(pages.filter((page) => !index.includes(`](${page.slice(5)})`))).toEqual([]);
});

test.each(RULES)('$alert links to its runbook', ({ alert, annotations }) => {
  const [page, anchor] = annotations.runbook_url.split('#');
  expect(PAGES).toContain(page);
  if (anchor) expect(anchorsOf(page)).toContain(anchor);
  expect(read('docs/runbooks/alerts.md')).toContain(alert);
});
