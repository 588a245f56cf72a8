import { copyFileSync, existsSync, mkdirSync, readFileSync, renameSync, rmSync } from 'node:fs';
import { dirname, join, relative } from 'node:path';
import { filesIn, maven, npmTool, ROOT, requireNode, step, unlessCurrent } from './steps.js';

export const AGENT = 'agent';
export const DRIVER = 'src/sandbox/driver';

/** @param {string} path */
const readJson = (path) => JSON.parse(readFileSync(join(ROOT, path), 'utf8'));

/** Runs `npm ci` unless what is installed matches the lock file. */
export async function install() {
  requireNode();
  /** @type {Record<string, { version?: string, optional?: boolean }>} */
  const locked = readJson('package-lock.json').packages;
  const record = 'node_modules/.package-lock.json';
  const installed = existsSync(join(ROOT, record)) ? readJson(record).packages : {};
  const complete = Object.entries(locked).every(
    ([path, { version, optional }]) => !path || optional || installed[path]?.version === version,
  );
  if (complete) return;
  await step('Installing npm packages', ['npm', 'ci', '--include=dev', '--no-audit', '--no-fund']);
}

function typescript() {
  const inputs = ['src', 'scripts/bundle.js', 'tsconfig.json', 'package-lock.json'];
  return unlessCurrent('typescript', { inputs, outputs: ['dist/cli/main.js'] }, async () => {
    await step('Compiling TypeScript', npmTool('tsc'));
    removeOrphans();
    await step('Bundling the commands', [process.execPath, 'scripts/bundle.js']);
  });
}

/** Removes the output of sources that are gone: the CLI would still find a renamed command. */
function removeOrphans() {
  for (const file of filesIn(join(ROOT, 'dist'))) {
    const path = relative(join(ROOT, 'dist'), file);
    const source = path.replace(/\.(js|d\.ts)$/, '.ts');
    const compiled = source !== path && !path.startsWith('console/');
    if (compiled && !existsSync(join(ROOT, 'src', source))) rmSync(file);
  }
}

function agent() {
  const jar = `beamgate-agent-pulsar-${readJson('package.json').version}.jar`;
  return packageJar('agent', AGENT, jar, 'dist/agent');
}

function driver() {
  return packageJar('driver', DRIVER, 'driver.jar', 'dist/sandbox');
}

/**
 * @param {string} name
 * @param {string} project
 * @param {string} jar
 * @param {string} folder
 */
function packageJar(name, project, jar, folder) {
  const inputs = [`${project}/pom.xml`, `${project}/src/main`];
  return unlessCurrent(name, { inputs, outputs: [`${folder}/${jar}`] }, async () => {
    await step(`Building the ${name}'s JAR`, maven(project, 'package', '-Dmaven.test.skip'));
    // Renamed into place, since a running JVM may have the old one mapped.
    const output = join(ROOT, folder, jar);
    mkdirSync(dirname(output), { recursive: true });
    copyFileSync(join(ROOT, project, 'target', jar), `${output}.new`);
    renameSync(`${output}.new`, output);
    const others = filesIn(dirname(output)).filter((it) => it.endsWith('.jar') && it !== output);
    for (const earlier of others) rmSync(earlier);
  });
}

async function webConsole() {
  const inputs = ['console', 'src/api', 'src/client', 'src/policy', 'package-lock.json'];
  const vite = npmTool('vite', 'build', 'console', '--outDir', '../dist/console', '--emptyOutDir');
  await unlessCurrent('console', { inputs, outputs: ['dist/console/index.html'] }, () =>
    step('Building the console', [...vite, '--logLevel', 'warn']),
  );
}

/** @type {Map<string, () => Promise<void>>} */
export const TARGETS = new Map(Object.entries({ typescript, agent, driver, console: webConsole }));

/**
 * Builds what is out of date.
 *
 * @param {string[]} [names] By default, all targets.
 */
export async function build(names = [...TARGETS.keys()]) {
  await install();
  for (const name of names) await TARGETS.get(name)?.();
}
