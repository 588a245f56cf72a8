import { describeAssignment } from '../../changes/index.ts';
import { commandGroup, connect, type ReportOptions, serverCommand } from '../connection.ts';
import { print, printJson, printTable } from '../output.ts';
import { type AssignmentOptions, assignmentOptions, readAssignment } from '../server-role.ts';
import { showTime } from '../values.ts';

const list = serverCommand('list', 'List who has a server role', 'beamgate member list').action(
  async (options: ReportOptions) => {
    const members = await connect(options).members.list();
    if (options.json) return printJson(members);
    printTable(
      ['MEMBER', 'ROLE', 'SINCE', 'BY'],
      members.map((it) => [it.name, describeAssignment(it), showTime(it.createdAt), it.createdBy]),
    );
  },
);

const set = assignmentOptions(
  serverCommand(
    'set',
    'Give a user or a group a server role',
    'beamgate member set token-group:platform --role administrator',
    'beamgate member set user:alice --role owner --tenant sales',
  ),
)
  .argument('<member>', '`user:NAME` or `token-group:NAME`')
  .action(async (name: string, options: ReportOptions & AssignmentOptions) => {
    const member = await connect(options).members.set(name, readAssignment(options));
    if (options.json) printJson(member);
    else print(`${name} is now an ${describeAssignment(member)}.`);
  });

const remove = serverCommand(
  'remove',
  'Take a server role away',
  'beamgate member remove user:alice',
)
  .argument('<member>')
  .action(async (name: string, options: ReportOptions) => {
    await connect(options).members.remove(name);
    if (options.json) printJson({ removed: name });
    else print(`Removed ${name}.`);
  });

export default commandGroup(
  'member',
  "Give the identity provider's users and groups server roles",
  'beamgate member set token-group:platform --role administrator',
)
  .helpGroup('Administration:')
  .addCommand(list)
  .addCommand(set)
  .addCommand(remove);
