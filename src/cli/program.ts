import { readdirSync } from 'node:fs';
import { extname } from 'node:path';
import { Command } from 'commander';
import { Failure } from './failure.ts';
import { MANIFEST } from './package.ts';

/** The headings of `--help`, in order. Each command names its own. */
const GROUPS = [
  'Get started:',
  'Policies:',
  'Understand access:',
  'Migration:',
  'Identity:',
  'Administration:',
];

/**
 * The `beamgate` program. Given the name of a command, it has only that one, so that it does not
 * wait for the server's modules to load.
 */
export async function loadProgram(wanted?: string): Promise<Command> {
  const commands = await loadCommands(wanted);
  const program = new Command('beamgate')
    .description(MANIFEST.description)
    .version(MANIFEST.version)
    .enablePositionalOptions()
    .hook('preAction', (_, command) => refuseEmptyValues(command));

  commands.sort((a, b) => GROUPS.indexOf(a.helpGroup()) - GROUPS.indexOf(b.helpGroup()));
  for (const command of commands) program.addCommand(command);
  throwInsteadOfExiting(program);
  return program;
}

async function loadCommands(wanted: string | undefined): Promise<Command[]> {
  const folder = new URL('commands/', import.meta.url);
  const extension = extname(import.meta.url);
  const all = readdirSync(folder).filter((file) => extname(file) === extension);
  const files = all.includes(wanted + extension) ? [wanted + extension] : all;
  const modules: { default: Command }[] = await Promise.all(
    files.map((file) => import(new URL(file, folder).href)),
  );
  return modules.map((module) => module.default);
}

/** An unset shell variable must not pass for an option left out, and so turn TLS or a filter off. */
function refuseEmptyValues(command: Command): void {
  for (const option of command.options) {
    const name = option.attributeName();
    if (option.flags.endsWith('<text>') || command.getOptionValueSource(name) !== 'cli') continue;
    if ([command.getOptionValue(name)].flat().includes('')) {
      throw new Failure(`\`${option.long}\` is empty`, {
        hint: 'give it a value, or leave it out',
      });
    }
  }
}

function throwInsteadOfExiting(command: Command): void {
  command.exitOverride().commands.forEach(throwInsteadOfExiting);
}
