import { type Command, Option } from 'commander';
import { DEFAULT_DATA } from './connection.ts';
import { Failure } from './failure.ts';

/** Adds the options that say where a server keeps things. */
export function homeOptions(command: Command): Command {
  const data = new Option('--data <dir>', "the server's directory").default(DEFAULT_DATA);
  const database = new Option('--database <url>', 'use PostgreSQL; put the password in PGPASSWORD');
  return command.addOption(data.env('BEAMGATE_DATA')).addOption(database.env('BEAMGATE_DATABASE'));
}

export function readHome(command: Command) {
  const { data, database } = command.opts<{ data: string; database?: string }>();
  if (database !== undefined) {
    const url = URL.canParse(database) ? new URL(database) : undefined;
    if (!url || !/^postgres(ql)?:$/.test(url.protocol)) {
      throw new Failure('the database is not a PostgreSQL URL', {
        hint: 'write it as `postgres://beamgate@db.example.com/beamgate`',
      });
    }
    const hasPassword = url.password !== '' || url.searchParams.has('password');
    if (hasPassword && command.getOptionValueSource('database') === 'cli') {
      throw new Failure('other users of this machine can see a password in `--database`', {
        hint: 'put the password in PGPASSWORD, or the whole URL in BEAMGATE_DATABASE',
      });
    }
  }
  return { data, database, secretKey: process.env.BEAMGATE_SECRET_KEY };
}
