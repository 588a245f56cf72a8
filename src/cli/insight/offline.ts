import { Option } from 'commander';
import type * as z from 'zod';
import { type QueryContext, Service } from '../../insight/index.ts';
import { DEFAULT_BROKER, readWith } from '../../policy/index.ts';
import { Failure } from '../failure.ts';
import { readPolicyFiles } from '../files.ts';

export interface OfflineOptions {
  file?: string[];
  cluster?: string;
  at?: string;
  tenant?: string;
}

export function fileOption(): Option {
  return new Option('-f, --file <file...>', 'answer offline, from these policy files');
}

export function clusterOption(): Option {
  return new Option(
    '--cluster <name>',
    "the broker's cluster; by default as its agents report, or `standalone`",
  );
}

export function serviceIn(files: readonly string[]): Service {
  return new Service(readPolicyFiles(files));
}

/** Files know nothing of a broker's own roles, or of recorded use. */
export function contextOf({ cluster, at, tenant }: OfflineOptions): QueryContext {
  return {
    broker: cluster === undefined ? DEFAULT_BROKER : { cluster },
    now: at ? Date.parse(at) : Date.now(),
    tenants: tenant === undefined ? undefined : [tenant],
  };
}

/** Checks what was typed, or fails with the first mistake. */
export function readFlags<T>(schema: z.ZodType<T>, written: object): T {
  const { value, problems } = readWith(schema, written);
  if (value) return value;
  throw new Failure(problems[0]?.message ?? 'bad question', { hint: problems[0]?.hint });
}
