import { type Command, InvalidArgumentError, Option } from 'commander';
import type { CAVEATS, Impact, Qualified } from '../../insight/index.ts';
import { pastTime } from '../values.ts';

/** What trips each word of a `--fail-on`. */
type Gates<Answer> = Record<string, (answer: Answer) => boolean>;

/** A gate stays shut where the part of the answer that it needs was not finished. */
export function lacks({ caveats }: Qualified, ...codes: (keyof typeof CAVEATS)[]): boolean {
  return caveats.some(({ code }) => codes.includes(code));
}

/** The caveats that say that some clients' use is not known. */
export const UNRECORDED_USE = ['more-use', 'lost-use', 'unheard-brokers'] as const;

export const IMPACT_GATES: Gates<Impact> = {
  gain: (impact) => impact.gains.length > 0 || lacks(impact, 'cut-short'),
  loss: (impact) => impact.losses.length > 0 || lacks(impact, 'cut-short'),
  'cut-off': (impact) =>
    impact.cutOff.some((it) => !it.shadowed) || lacks(impact, ...UNRECORDED_USE),
  inexhaustive: (impact) => !impact.exhaustive,
};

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

/** The words of `--fail-on` that an answer trips. */
export function tripped<Answer>(gates: Gates<Answer>, answer: Answer, { failOn }: GateOptions) {
  return [...new Set(failOn)].filter((word) => gates[word]?.(answer));
}
