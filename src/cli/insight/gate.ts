import { type Command, InvalidArgumentError, Option } from 'commander';
import { type Gates, IMPACT_GATES } from '../../insight/index.ts';
import { pastTime } from '../values.ts';

export interface GateOptions {
  failOn?: string[];
  since?: number;
}

export function failOnOption(gates: Gates<never>): Option {
  const words = Object.keys(gates);
  return new Option('--fail-on <what>', `exit 1 on any of these: ${words.join(',')}`).argParser(
    (text: string, earlier: string[] = []) => {
      const given = text.split(',').map((word) => word.trim());
      if (given.every((word) => words.includes(word))) return [...earlier, ...given];
      throw new InvalidArgumentError(`Expected some of ${words.join(', ')}.`);
    },
  );
}

/** Adds the options with which `plan` and `apply` judge a change. */
export function impactOptions(command: Command): Command {
  return command
    .addOption(failOnOption(IMPACT_GATES))
    .option('--since <time>', 'a client seen since then is active (default: 7d)', pastTime);
}
