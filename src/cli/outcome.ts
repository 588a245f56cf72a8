import type { Command } from 'commander';
import type { Outcome, Rollout, Service, ServiceClient } from '../client/index.ts';
import { rolloutProblems } from '../client/rollout.ts';
import type { Mode } from '../policy/index.ts';
import { describeTally } from './changes.ts';
import { type ReportOptions, serviceCommand } from './connection.ts';
import { EXIT } from './failure.ts';
import { warnOfHeldBrokers } from './held.ts';
import { counted, note, print, printJson } from './output.ts';
import { duration } from './values.ts';

/** The options of a `changeCommand`. */
export interface ChangeOptions extends ReportOptions {
  message?: string;
  wait?: boolean;
  timeout?: number;
}

export const DEFAULT_TIMEOUT_MS = 30_000;

/** Load balancers often end a request after 30 seconds. */
const LONGEST_HOLD_MS = 20_000;

/** A command that makes a revision. It ends with `reportOutcome`. */
export function changeCommand(name: string, summary: string, ...samples: string[]): Command {
  const command = serviceCommand(name, summary, ...samples);
  return waitOptions(command.option('-m, --message <text>', 'why, for the history'));
}

export function waitOptions(command: Command): Command {
  return command
    .option('--wait', 'return when every broker enforces it; exit 1, naming them, if some do not')
    .option('--timeout <time>', 'how long to wait, such as 2m (default: 30s)', duration);
}

/** Says what a change did and, with `--wait`, which agents have it. */
export async function reportOutcome(
  service: ServiceClient,
  outcome: Outcome,
  options: ChangeOptions,
  only?: 'revocations',
): Promise<void> {
  const report = await followOutcome(service, outcome, options, only);
  if (options.json) printJson(report);
}

/** The same, but with `--json` it leaves printing to the caller. */
export async function followOutcome<Made extends Outcome & { limits?: string[] }>(
  service: ServiceClient,
  outcome: Made,
  options: ChangeOptions,
  only?: 'revocations',
): Promise<Made & { rollout?: Rollout }> {
  if (!options.json) {
    const { revision, added, changed, removed } = outcome;
    if (added + changed + removed > 0) print(`Revision ${revision}: ${describeTally(outcome)}.`);
    else print(`Nothing changed; still revision ${revision}.`);
  }
  return followBrokers(service, outcome, options, only);
}

/** The same, without a word of the revision. */
export async function followBrokers<Made extends Outcome & { limits?: string[] }>(
  service: ServiceClient,
  outcome: Made,
  options: ChangeOptions,
  only?: 'revocations',
): Promise<Made & { rollout?: Rollout }> {
  const rollout = options.wait ? await awaitAgents(service, options.timeout, only) : undefined;
  if (rollout && !options.json) printRollout(rollout, outcome.limits);
  if (rollout?.complete === false) process.exitCode = EXIT.no;
  warnOfModes(await service.get());
  return { ...outcome, rollout };
}

/** Says so wherever the server's policies are not what decides. */
export function warnOfModes({ name, mode, tenantModes, recovering }: Service): void {
  if (recovering) warnOfHeldBrokers(name);
  if (mode === 'off') {
    note(`warning: service \`${name}\` is in mode \`off\`: every client is allowed everything`);
    return;
  }
  const tenants = (keeps: (own: Mode) => boolean) =>
    Object.entries(tenantModes)
      .flatMap(([tenant, own]) => (keeps(own) ? tenant : []))
      .join(', ');
  for (const loose of ['shadow', 'overlay'] as const) {
    const effect = `Pulsar's own grants ${loose === 'shadow' ? 'decide' : 'count too'}`;
    const apart = tenants((own) => (own === loose) !== (mode === loose));
    if (mode === loose) {
      const but = apart && `, except in ${apart}`;
      note(`warning: service \`${name}\` is in mode \`${loose}\`: ${effect}${but}`);
    } else if (apart) {
      note(`warning: mode \`${loose}\`: ${effect} in ${apart}`);
    }
  }
}

async function awaitAgents(
  service: ServiceClient,
  timeout = DEFAULT_TIMEOUT_MS,
  only?: 'revocations',
): Promise<Rollout> {
  const deadline = Date.now() + timeout;
  for (;;) {
    const left = Math.max(deadline - Date.now(), 0);
    const rollout = await service.rollout(Math.min(left, LONGEST_HOLD_MS), only);
    const isSettled = rollout.behind.length + rollout.silent.length === 0;
    if (isSettled || left <= LONGEST_HOLD_MS) return rollout;
  }
}

function printRollout(rollout: Rollout, limits: readonly string[] = []): void {
  const agents = counted(rollout.applied.length, 'agent');
  if (rollout.complete && limits.length === 0) print(`Applied by ${agents}.`);
  else if (rollout.applied.length > 0) print(`It reached ${agents}, but access may still be open.`);
  for (const problem of rolloutProblems(rollout)) print(problem, 'red');
}
