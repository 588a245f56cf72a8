import type { ServiceClient, Source } from '../../client/index.ts';
import { type CommitOptions, showAndCommit } from '../commit.ts';
import {
  commandGroup,
  connectToService,
  type ReportOptions,
  serviceCommand,
} from '../connection.ts';
import { Failure } from '../failure.ts';
import { type ChangeOptions, changeCommand, reportOutcome } from '../outcome.ts';
import { print, printJson, printTable } from '../output.ts';
import { showTime } from '../values.ts';

const list = serviceCommand(
  'list',
  'List sources, with their items and their last apply',
  'beamgate source list',
).action(async (options: ReportOptions) => {
  const sources = await connectToService(options).sources.list();
  if (options.json) return printJson(sources);
  printTable(
    ['SOURCE', 'POLICIES', 'GROUPS', 'ROLES', 'LAST APPLY', 'BY'],
    sources.map(({ name, items, lastApply }) => [
      name,
      ...['policy', 'group', 'role'].map((kind) => items.filter((it) => it.kind === kind).length),
      lastApply && showTime(lastApply.time),
      lastApply?.author,
    ]),
  );
});

const show = serviceCommand('show', "Name a source's items", 'beamgate source show sales')
  .argument('<source>')
  .action(async (name: string, options: ReportOptions) => {
    const source = await find(connectToService(options), name);
    if (options.json) return printJson(source);
    for (const { kind, name } of source.items) print(`${kind} ${name}`);
  });

const rename = changeCommand(
  'rename',
  'Rename a source',
  'beamgate source rename prod/policies.yaml sales',
)
  .arguments('<source> <name>')
  .action((source: string, name: string, options: ChangeOptions) => setName(source, name, options));

const remove = changeCommand(
  'remove',
  'Remove a source, and the items that no other source declares',
  'beamgate source remove sales',
)
  .argument('<source>')
  .option('--keep-items', 'leave its items in force')
  .option('-y, --yes', 'do not ask')
  .action(async (source: string, options: CommitOptions & { keepItems?: boolean }) => {
    if (options.keepItems) return setName(source, null, options);
    const service = connectToService(options);
    await find(service, source);
    await showAndCommit(service, { source, set: {} }, `Remove source ${source}?`, options);
  });

export default commandGroup(
  'source',
  'Manage the names under which files are applied',
  'beamgate source list',
)
  .helpGroup('Policies:')
  .addCommand(list)
  .addCommand(show)
  .addCommand(rename)
  .addCommand(remove);

async function find(service: ServiceClient, name: string): Promise<Source> {
  const source = (await service.sources.list()).find((it) => it.name === name);
  if (source) return source;
  throw new Failure(`there is no source \`${name}\``, {
    hint: '`beamgate source list` shows them',
  });
}

async function setName(source: string, name: string | null, options: ChangeOptions): Promise<void> {
  const service = connectToService(options);
  const outcome = await service.sources.rename(source, { name, message: options.message });
  await reportOutcome(service, outcome, options);
}
