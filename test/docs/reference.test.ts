// These pages are made from the code: `npx vitest run test/docs --update` writes them anew.
import { expect, test } from 'vitest';
import { loadProgram } from '../../src/cli/program.ts';
import { levelsOf, OPERATIONS, SYSTEM_TOPICS } from '../../src/policy/index.ts';
import { read, table } from './pages.ts';

const code = (names, separator = ', ') => names.map((name) => `\`${name}\``).join(separator);

function scope(operation) {
  const { on, reach, needs, blockedBy } = operation;
  const [outer, inner] = levelsOf(operation);
  const level = inner ? `${inner} (or the ${outer}, if the call names no ${inner})` : on;
  const denied = !blockedBy && needs.length > 1 ? 'that type' : code(blockedBy ?? needs, ' or ');
  return {
    named: on === 'own-cluster' ? "The broker's cluster" : `The ${level}`,
    'any-subscription': 'The topic, through any subscription',
    'anything-inside': `Anything in the ${on}`,
    'everything-inside': `The whole ${level}, with no deny policy of ${denied} inside`,
  }[reach];
}

function notes({ open, includes = [], brings }) {
  const named = (names) =>
    names.includes('*') ? ['any operation'] : names.map((it) => code([it]));
  const openers = open && [...named(open.to), ...named(open.operations ?? [])].join(' or ');
  const included =
    includes.length > 20
      ? code([includes[0].replace(/\.\w+\./, '.NAME.')])
      : named(includes).join(', ');
  return [
    open &&
      `${open.topic ? `On \`${open.topic}\`, open` : 'Open'} to whoever is allowed ${openers} on any resource`,
    included && `Includes ${included}`,
    brings && `Brings ${code(brings)}`,
  ].filter(Boolean);
}

/** Operations of one family that demand the same share a row. The usual settings go unlisted. */
function rowsOf(family) {
  const rows = new Map();
  for (const [name, operation] of OPERATIONS) {
    if (!name.startsWith(`${family}.`)) continue;
    const key = JSON.stringify([operation, /\.(READ|WRITE)$/.exec(name)?.[1]]);
    rows.set(key, {
      operation,
      names: [...(rows.get(key)?.names ?? []), name.slice(family.length + 1)],
    });
  }
  return [...rows.values()].map(({ operation, names }) => [
    names.length > 20 ? `any other \`${names[0].replace(/^\w+/, 'NAME')}\`` : code(names),
    code(operation.needs, ' or '),
    [scope(operation), ...notes(operation)].join('. '),
  ]);
}

test('docs/reference/operations.md is current', async () => {
  const families = new Set([...OPERATIONS.keys()].map((name) => name.split('.')[0]));
  const page = [
    '# Operations',
    `What each operation needs. Its full name, as policies, \`check --operation\` and the audit trail give
it, is its heading and its row: \`topic.LOOKUP\`, \`namespacePolicy.RETENTION.WRITE\`. One of the access
types under "Needs" is enough, and so is a policy that [names the operation](policies.md#single-operations).
\`admin\` on the broker's cluster passes them all, and an operation that is not here is refused.`,
    `Most names are Pulsar's own. The others stand for REST routes on which Pulsar asks for less than the
call can do, or asks only "is this a superuser?" or "is this the tenant's admin?". Those two questions
are \`cluster.SUPERUSER\` and \`tenant.ADMIN\`, which no policy can name.`,
    `An operation that _includes_ another is refused where the other is denied. A policy that allows an
operation on a topic also allows \`topic.LOOKUP\` there, and what the operation _brings_.`,
    ...[...families].flatMap((family) => [
      `## ${family}`,
      table(['Operation', 'Needs', 'On'], rowsOf(family)),
    ]),
    '## System topics',
    'An allow policy reaches these only if it spells out the name of the topic.',
    SYSTEM_TOPICS.map((topic) => `- \`${topic}\``).join('\n'),
  ];
  await expect(`${page.join('\n\n')}\n`).toMatchFileSnapshot('../../docs/reference/operations.md');
});

const leaves = (command) =>
  command.commands.length > 0 ? command.commands.flatMap(leaves) : [command];
const fullName = (command) =>
  command.parent ? `${fullName(command.parent)} ${command.name()}` : command.name();

test('docs/reference/cli.md is current', async () => {
  const program = await loadProgram();
  const groups = new Set(program.commands.map((command) => command.helpGroup()));
  const row = (command) => {
    const usage = command.usage().replace('[options]', '');
    return [
      code([`${fullName(command).replace('beamgate ', '')} ${usage.trim()}`.trim()]),
      command.summary() || command.description(),
    ];
  };
  const page = [
    '# Commands',
    `\`beamgate COMMAND --help\` gives a command's options and an example. Those that report take \`--json\`.
\`BEAMGATE_URL\` and \`BEAMGATE_TOKEN\` name the server. No option takes a secret: those come from files,
standard input or the environment.`,
    `When standard error is a terminal, work that takes more than about a second shows a line there that
says what is going on. The line is erased before any other output. \`TERM=dumb\` turns it off.`,
    table(
      ['Exit code', 'Meaning'],
      [
        ['0', 'Yes, or done'],
        ['1', 'No: refused, a test failed, a token was rejected'],
        ['2', 'Bad usage or input'],
        ['3', 'The server or the broker could not be reached'],
      ],
    ),
    ...[...groups].flatMap((group) => [
      `## ${group.replace(':', '')}`,
      table(
        ['Command', 'Does'],
        program.commands
          .filter((it) => it.helpGroup() === group)
          .flatMap(leaves)
          .map(row),
      ),
    ]),
  ];
  await expect(`${page.join('\n\n')}\n`).toMatchFileSnapshot('../../docs/reference/cli.md');
});

test('every command shows an example in its help', async () => {
  const helpOf = (command) => {
    let help = '';
    command.configureOutput({ writeOut: (text) => (help += text) }).outputHelp();
    return help;
  };
  const bare = leaves(await loadProgram()).filter(
    (command) => !/\nExamples?:\n/.test(helpOf(command)),
  );
  expect(bare.map(fullName)).toEqual([]);
});

test('the linter enforces the table of imports in CONTRIBUTING.md', () => {
  const rows = [
    ...read('CONTRIBUTING.md').matchAll(/^\| `((?:src\/)?\w+)\/?` \| .* \| (.+) \|$/gm),
  ];
  const folders = rows.flatMap(([, path]) => /^src\/(\w+)/.exec(path)?.[1] ?? []);
  const promised = rows
    .filter(([, , allowed]) => allowed !== 'all')
    .map(([, path, allowed]) => [
      `${path}/**`,
      folders.filter((it) => `src/${it}` !== path && !allowed.split(', ').includes(it)).sort(),
    ]);
  const enforced = JSON.parse(read('biome.json')).overrides.map(({ includes, linter }) => {
    const [{ group }] = linter.rules.style.noRestrictedImports.options.patterns;
    return [includes[0], /{(.*)}/.exec(group[0])[1].split(',').sort()];
  });
  expect(enforced).toEqual(promised);
});
