import { basename, dirname, resolve } from 'node:path';
import type { Command } from 'commander';
import type { ProposalInput, ServiceClient } from '../client/index.ts';
import { quote } from '../policy/index.ts';
import { Failure } from './failure.ts';
import { parsePolicyPaths } from './files.ts';
import { note } from './output.ts';

/** The options that `proposalOptions` adds. */
export interface ProposalOptions {
  file: string[];
  source?: string;
  takeOver?: boolean;
}

/** Adds the options that `plan` and `apply` share. */
export function proposalOptions(command: Command): Command {
  return command
    .requiredOption('-f, --file <path...>', 'policy files or folders, or - for standard input')
    .option(
      '--source <name>',
      "names these files; what it declared before and they lack is removed (default: the files' `source:`)",
    )
    .option('--take-over', 'also replace what another source manages');
}

/** Reads the files. They may name groups and roles that only the server has. */
export async function readProposal(
  service: ServiceClient,
  { file: paths, source, takeOver }: ProposalOptions,
): Promise<ProposalInput> {
  const [groups, roles] = await Promise.all([service.groups.list(), service.roles.list()]);
  const names = (items: typeof groups) => items.map((item) => item.name);
  const { set, sources, files } = parsePolicyPaths(paths, {
    groups: names(groups),
    roles: names(roles),
  });
  const [stated, other] = sources;
  const [derived] = namesFrom(paths);
  const formerSources = [...namesFrom([...paths, ...files]), ...sources.flatMap((it) => it || [])];
  if (source !== undefined) {
    return { set, source, formerSources, takeOver, exported: stated === false };
  }

  if (other !== undefined) {
    throw new Failure(
      `the files state several sources: ${sources.map(String).map(quote).join(', ')}`,
      {
        hint: "apply each source's files on their own",
      },
    );
  }
  if (stated === false) {
    note('note: the files have no source, so what they lack is not removed');
    return { set };
  }
  if (stated === undefined && derived === undefined) {
    throw new Failure('standard input has no name', {
      hint: 'give it a `source:` or a `--source`',
    });
  }
  return { set, source: stated, defaultSource: derived, formerSources, takeOver };
}

/** Each path's folder and name, in order. */
function namesFrom(paths: readonly string[]): string[] {
  return paths
    .filter((path) => path !== '-')
    .map((path) => resolve(path))
    .sort()
    .map((path) => `${basename(dirname(path))}/${basename(path)}`);
}
