// Other people's programs, which these tests find or fetch, and run.

import { existsSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { cachePath, fillCache } from '../../src/sandbox/cache.ts';
import { Daemon, run, spawnChild } from '../../src/sandbox/child.ts';
import { withProgress } from '../../src/sandbox/progress.ts';

/** The packages of conda-forge for the programs that it has. The others come from Debian. */
const CONDA_PACKAGES = {
  actionlint: 'actionlint',
  bwrap: 'bubblewrap',
  etcd: 'etcd',
  helm: 'kubernetes-helm',
  'kube-apiserver': 'kubernetes-server=1.34',
};

/** Runs a set-up command, and gives its output. If it fails, the error has the advice. */
export async function runTool(command: string[], advice: string) {
  const { code, stdout, stderr } = await run(command).catch(() => {
    throw new Error(`\`${command[0]}\` was not found; ${advice}`);
  });
  if (code === 0) return stdout;
  throw new Error(`\`${command[0]}\` failed; if need be, ${advice}\n${stdout}${stderr}`);
}

/** The path of what `make` writes, which is kept for as long as the inputs stay the same. */
export async function once(
  name: string,
  inputs: string[],
  make: (output: string) => Promise<unknown>,
) {
  const path = cachePath(name, inputs.join('\n'));
  await fillCache(path, async (output) => {
    await withProgress(`Preparing ${name} (once)`, () => make(output));
  });
  return path;
}

/** A program from the `PATH`, or else from conda-forge. */
export async function findProgram(program: string) {
  const folders = [...(process.env.PATH ?? '').split(delimiter), '/usr/sbin'];
  const installed = folders.map((folder) => join(folder, program)).find(existsSync);
  if (installed) return installed;
  const wanted = CONDA_PACKAGES[program];
  if (!wanted) {
    throw new Error(`\`${program}\` was not found; apt-get install nginx pgbouncer prometheus`);
  }
  const prefix = await once(program, [wanted], (output) =>
    runTool(
      [
        ...['micromamba', 'create', '--yes', '--prefix', output],
        ...['--override-channels', '--channel', 'conda-forge', wanted],
      ],
      `put \`${program}\` on the PATH, or install micromamba to have it fetched from conda-forge`,
    ),
  );
  return join(prefix, 'bin', program);
}

export async function runProgram(program: string, ...args: string[]) {
  return run([await findProgram(program), ...args]);
}

/** The command of a Python that has these packages. */
export async function pythonWith(...packages: string[]) {
  const install = 'install Python 3.10 or newer, with pip';
  const version = await runTool(['python3', '--version'], install);
  const folder = await once('python-packages', [...packages, version], (output) =>
    runTool(['python3', '-m', 'pip', 'install', '--target', output, ...packages], install),
  );
  return ['env', `PYTHONPATH=${folder}`, 'python3'];
}

/** A program that serves, with `dir` as its folder and with no environment. */
export class Service extends Daemon {
  protected readonly spawn: () => Promise<ReturnType<typeof spawnChild>>;
  protected readonly isReady: () => Promise<boolean>;

  constructor([program, ...args]: string[], dir: string, isReady: Service['isReady']) {
    super(program, join(dir, `${program}.log`));
    this.spawn = async () => spawnChild([await findProgram(program), ...args], {}, dir);
    this.isReady = isReady;
  }
}

export const flags = (options: object) =>
  Object.entries(options).map(([name, value]) => `--${name}=${value}`);
