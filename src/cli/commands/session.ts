import { commandGroup, connect, type ReportOptions, serverCommand } from '../connection.ts';
import { Failure } from '../failure.ts';
import { counted, print, printJson } from '../output.ts';

const end = serverCommand(
  'end',
  'Sign one user out of the console, or everybody',
  'beamgate session end user:alice',
  'beamgate session end --all',
)
  .argument('[user]', '`user:NAME`, as `audit --admin` shows it')
  .option('--all', 'every session, also those opened with an API token')
  .action(async (user: string | undefined, options: ReportOptions & { all?: true }) => {
    if (!user === !options.all) throw new Failure('name one user, or pass `--all`');
    const outcome = await connect(options).session.end({ user, all: options.all });
    if (options.json) printJson(outcome);
    else print(`Ended ${counted(outcome.ended, 'session')}.`);
  });

export default commandGroup('session', "End the console's sessions", 'beamgate session end --all')
  .helpGroup('Administration:')
  .addCommand(end);
