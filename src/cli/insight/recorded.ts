import type { Command } from 'commander';
import type { ReportOptions } from '../connection.ts';
import { pastTime, userName } from '../values.ts';

/** The options that `recordedOptions` adds. */
export interface RecordedOptions extends ReportOptions {
  since?: number;
  tenant?: string;
  user?: string;
}

/** Adds the options that choose which recorded use an answer rests on. */
export function recordedOptions(command: Command): Command {
  return command
    .option('--since <time>', 'only use since a time, or so long ago: 12h, 30d', pastTime)
    .option('--tenant <tenant>', 'only this tenant')
    .option('--user <user>', 'only this user', userName);
}

export function queryOf({ since, tenant, user }: RecordedOptions) {
  return { since, tenant, user };
}
