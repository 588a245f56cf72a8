// What the other scripts share. They run before `npm ci`, so they import only Node's own modules.

import { spawn, spawnSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import { once } from 'node:events';
import { existsSync, mkdirSync, readdirSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { constants } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';

export const ROOT = fileURLToPath(new URL('..', import.meta.url));

const STAMPS = join(ROOT, 'node_modules/.cache/beamgate');
const REMINDER_MS = 15_000;

/**
 * @param {string} message
 * @param {string} [hint]
 * @returns {never}
 */
export function fail(message, hint) {
  console.error(`error: ${message}${hint ? `\nhint: ${hint}` : ''}`);
  process.exit(2);
}

export function requireNode() {
  if (process.versions.node.localeCompare('20.19', 'en', { numeric: true }) < 0) {
    fail(`Node ${process.versions.node} is too old`, 'install Node 20.19 or newer');
  }
}

/** Ends the script, naming the tool, unless a JDK and Maven are both there. */
function requireJava() {
  const { JAVA_HOME, PATH = '' } = process.env;
  const javac = JAVA_HOME ? join(JAVA_HOME, 'bin/javac') : 'javac';
  const found = spawnSync(javac, ['-version'], { encoding: 'utf8' });
  if (found.status !== 0) fail(`\`${javac}\` was not found`, 'install a JDK, version 17 or newer');
  if (!(Number(found.stdout.match(/\d+/)) >= 17)) {
    fail(
      `\`${javac}\` is too old`,
      'install a JDK, version 17 or newer, and set `JAVA_HOME` to it',
    );
  }
  if (!PATH.split(':').some((folder) => existsSync(join(folder, 'mvn')))) {
    fail('`mvn` was not found', 'install Maven 3.8 or newer');
  }
}

/**
 * Runs a command and gives its exit code. Whatever ends this script ends the command too.
 *
 * @param {string[]} command
 * @param {import('node:child_process').SpawnOptions} [options]
 * @returns {Promise<number>}
 */
export async function run([program = '', ...args], options = {}) {
  const child = spawn(program, args, { cwd: ROOT, stdio: 'inherit', ...options });
  /** @type {NodeJS.Signals[]} */
  const signals = ['SIGINT', 'SIGTERM', 'SIGHUP'];
  /** @param {NodeJS.Signals} signal */
  const forward = (signal) => child.kill(signal);
  for (const signal of signals) process.on(signal, forward);
  const abandon = () => child.kill();
  process.once('exit', abandon);
  await once(child, 'close').catch(() => fail(`\`${program}\` was not found`));
  for (const signal of signals) process.off(signal, forward);
  process.off('exit', abandon);
  return child.signalCode ? 128 + constants.signals[child.signalCode] : (child.exitCode ?? 1);
}

/**
 * Runs a command under a title, and ends the script if it fails. All that it prints goes to
 * standard error, which leaves standard output to the demo.
 *
 * @param {string} title
 * @param {string[]} command
 * @param {import('node:child_process').SpawnOptions & { talkative?: boolean }} [options]
 */
export async function step(title, command, { talkative, ...options } = {}) {
  const start = Date.now();
  const elapsed = () => `${Math.round((Date.now() - start) / 1000)} s`;
  console.error(title);
  const remind = () => talkative || console.error(`  still at it (${elapsed()})`);
  const reminder = setInterval(remind, REMINDER_MS);
  const code = await run(command, { stdio: ['ignore', 2, 2], ...options });
  clearInterval(reminder);
  if (code !== 0) {
    console.error(`error: \`${command.join(' ')}\` failed`);
    process.exit(code);
  }
  console.error(`  done in ${elapsed()}`);
}

/**
 * Does the work unless its outputs are there and its inputs are as they were the last time.
 *
 * @param {string} name
 * @param {{ inputs: string[], outputs: string[] }} files Files and folders, from the root.
 * @param {() => Promise<void>} work
 */
export async function unlessCurrent(name, { inputs, outputs }, work) {
  const stamp = join(STAMPS, name);
  const hash = createHash('sha256');
  for (const file of inputs.flatMap((input) => filesIn(join(ROOT, input)))) {
    hash.update(file).update(readFileSync(file));
  }
  const digest = hash.digest('hex');
  const current = existsSync(stamp) && readFileSync(stamp, 'utf8') === digest;
  if (current && outputs.every((output) => existsSync(join(ROOT, output)))) return;
  if (existsSync(stamp)) writeFileSync(stamp, '');
  await work();
  mkdirSync(STAMPS, { recursive: true });
  writeFileSync(stamp, digest);
}

/**
 * The files at or under a path, without what builds and installs leave there.
 *
 * @param {string} path
 * @returns {string[]}
 */
export function filesIn(path) {
  if (!existsSync(path)) return [];
  if (!statSync(path).isDirectory()) return [path];
  return readdirSync(path)
    .filter((name) => name !== 'target' && name !== 'node_modules')
    .sort()
    .flatMap((name) => filesIn(join(path, name)));
}

/**
 * The command line of a tool that npm installed.
 *
 * @param {string} tool
 * @param {string[]} args
 */
export function npmTool(tool, ...args) {
  return [join(ROOT, 'node_modules/.bin', tool), ...args];
}

/**
 * @param {string} project A folder with a POM.
 * @param {string[]} args
 */
export function maven(project, ...args) {
  requireJava();
  return ['mvn', '--batch-mode', '--quiet', '--file', join(ROOT, project, 'pom.xml'), ...args];
}
