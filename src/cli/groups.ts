import type { Command } from 'commander';
import type { MembershipAmendment, Outcome, ServiceClient } from '../client/index.ts';
import {
  commandGroup,
  connectToService,
  type ReportOptions,
  serviceCommand,
} from './connection.ts';
import { type ChangeOptions, changeCommand, reportOutcome } from './outcome.ts';
import { note, print, printJson, printTable } from './output.ts';

const MEMBERS_LISTED = 5;

/** `beamgate group` and `beamgate role`, which differ only in what their members are. */
export function groupsCommand(kind: 'group' | 'role', name: string, members: string): Command {
  const noun = kind === 'role' ? 'policy role' : kind;
  const of = (service: ServiceClient) => service[`${kind}s`];
  const sample = (rest: string) => `beamgate ${kind} ${rest}`;

  async function change(
    options: ChangeOptions,
    make: (service: ServiceClient) => Promise<Outcome>,
  ) {
    const service = connectToService(options);
    await reportOutcome(service, await make(service), options);
  }

  async function amend(service: ServiceClient, name: string, amendment: MembershipAmendment) {
    const { sources } = await of(service).get(name);
    for (const source of sources)
      note(`warning: the next apply of source \`${source}\` will undo this`);
    return of(service).amend(name, amendment);
  }

  const list = serviceCommand('list', `List ${noun}s`, sample('list')).action(
    async (options: ReportOptions) => {
      const items = await of(connectToService(options)).list();
      if (options.json) return printJson(items);
      printTable(
        ['NAME', 'SOURCES', 'MEMBERS'],
        items.map(({ name, sources, value }) => [
          name,
          sources?.join(', ') || null,
          value && abridged(value),
        ]),
      );
    },
  );

  const show = serviceCommand('show', `List a ${noun}'s members`, sample(`show ${name}`))
    .argument('<name>')
    .action(async (name: string, options: ReportOptions) => {
      const item = await of(connectToService(options)).get(name);
      if (options.json) return printJson(item);
      for (const member of item.value) print(member);
    });

  const uses = serviceCommand(
    'uses',
    `List the policy roles and policies that name a ${noun}`,
    sample(`uses ${name}`),
  )
    .argument('<name>')
    .action(async (name: string, options: ReportOptions) => {
      const users = await of(connectToService(options)).uses(name);
      if (options.json) return printJson(users);
      for (const user of users) print(`${user.kind} ${user.name}`);
    });

  const create = changeCommand('create', `Create a ${noun}`, sample(`create ${name} ${members}`))
    .arguments('<name> [members...]')
    .action((name: string, members: string[], options: ChangeOptions) =>
      change(options, (service) => of(service).put(name, { members, message: options.message })),
    );

  const [add, remove] = (['add', 'remove'] as const).map((verb) =>
    changeCommand(
      verb,
      verb === 'add' ? 'Add members' : 'Remove members',
      sample(`${verb} ${name} ${members}`),
    )
      .arguments('<name> <members...>')
      .action((name: string, members: string[], options: ChangeOptions) =>
        change(options, (service) =>
          amend(service, name, { [verb]: members, message: options.message }),
        ),
      ),
  ) as [Command, Command];

  const drop = changeCommand(
    'delete',
    `Delete a ${noun} that nothing uses`,
    sample(`delete ${name}`),
  )
    .argument('<name>')
    .action((name: string, options: ChangeOptions) =>
      change(options, (service) => of(service).delete(name, { message: options.message })),
    );

  const command = commandGroup(kind, `Manage ${noun}s`, sample(`add ${name} ${members}`));
  for (const each of [list, show, uses, create, add, remove, drop]) command.addCommand(each);
  return command.helpGroup('Administration:');
}

function abridged(members: readonly string[]): string {
  const more = members.length - MEMBERS_LISTED;
  return members.slice(0, MEMBERS_LISTED).join(', ') + (more > 0 ? ` and ${more} more` : '');
}
