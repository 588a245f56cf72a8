import { type Command, CommanderError } from 'commander';
import { InputError } from '../policy/problem.ts';
import { EXIT, Failure } from './failure.ts';
import { note } from './output.ts';

/** Runs a program on this process's arguments, and turns what it throws into an exit code. */
export async function run(load: () => Command | Promise<Command>): Promise<void> {
  // A reader such as `head` may leave before the output ends. The command still does its work.
  process.stdout.on('error', (error: NodeJS.ErrnoException) => {
    if (error.code !== 'EPIPE') process.exit(report(error));
  });
  // Node would exit with 0 from a command that waits for something which can no longer happen.
  const stranded = () => {
    process.exitCode = report(new Failure('the command ended before its work was done'));
  };
  process.once('beforeExit', stranded);
  try {
    await (await load()).parseAsync();
  } catch (error) {
    process.exitCode = report(error);
  }
  process.off('beforeExit', stranded);
}

function report(error: unknown): number {
  if (error instanceof CommanderError) return error.exitCode === 0 ? EXIT.done : EXIT.usage;
  note(`error: ${error instanceof Error ? error.message : error}`);
  const hasHint = error instanceof Failure || error instanceof InputError;
  if (hasHint && error.hint) note(`hint: ${error.hint}`);
  return error instanceof Failure ? error.exitCode : EXIT.usage;
}
