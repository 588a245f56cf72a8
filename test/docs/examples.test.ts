import { spawnSync } from 'node:child_process';
import { existsSync, mkdirSync, mkdtempSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { describe, expect, onTestFinished, test } from 'vitest';
import { loadProgram } from '../../src/cli/program.ts';
import { formatProblem, parsePolicyFiles } from '../../src/policy/index.ts';
import { cliScript } from '../../src/sandbox/artifacts.ts';
import { blocksOf, PAGES, ROOT, read } from './pages.ts';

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

test('docs/policies.md prints what it shows', () => {
  const folder = mkdtempSync(join(tmpdir(), 'beamgate-'));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  mkdirSync(join(folder, 'node_modules'));
  symlinkSync(ROOT, join(folder, 'node_modules/beamgate'));

  const blocks = blocksOf('docs/policies.md');
  for (const { text } of blocks) {
    const file = /^(?:#|\/\/) (\S+)\n/.exec(text)?.[1];
    if (file) writeFileSync(join(folder, file), text);
  }
  const sessions = blocks.filter(({ language }) => language === 'console');
  const steps = sessions.flatMap(({ text }) => [
    ...text.matchAll(/^\$ (.*)\n((?:(?!\$ ).*\n)*)/gm),
  ]);
  expect(steps).toHaveLength(4);
  for (const [, line, output] of steps) {
    const [name, ...words] = line.split(' ');
    const script = name === 'beamgate' ? [cliScript()] : [];
    const { stdout, stderr } = spawnSync(process.execPath, [...script, ...words], {
      cwd: folder,
      encoding: 'utf8',
    });
    expect(stdout + stderr).toBe(output);
  }
});
