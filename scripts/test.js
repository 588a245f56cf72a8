// npm test
// npm run test:versions [-- VERSION…]
// npm run test:soak
// npm run test:upgrade
// npm run test:interop [-- FILE…]

import { parseArgs } from 'node:util';
import { buildRelease } from './release.js';
import { fail, maven, npmTool, run, step } from './steps.js';
import { AGENT, build } from './targets.js';

/** @typedef {import('../src/sandbox/index.ts').PulsarVersion} PulsarVersion */

/** Enough to show that the JAR loads, decides and cuts off on a Pulsar version. */
const SHORT_SUITE = ['test/broker/versions.test.ts'];

/** The tests that have a long form. */
const SOAK_SUITE = [
  'test/server/crash.test.ts',
  'test/broker/cut-off-churn.test.ts',
  'test/insight/agreement.test.ts',
  'test/insight/brute-force.test.ts',
];

/** These need a broker, but are about the server, so one release of Pulsar serves. */
const ABOUT_THE_SERVER = ['test/broker/console.test.ts', 'test/broker/several-servers.test.ts'];

const { values, positionals } = readOptions();
await build();
// Imported from the build, which a fresh clone has only now.
/** @type {typeof import('../src/sandbox/index.ts')} */
const { DEFAULT_VERSION, PROXY_VERSION, PULSAR_VERSIONS, findJava, findVersion, resolveClassPath } =
  await import(new URL('../dist/sandbox/index.js', import.meta.url).href);

if (values.soak) await soak();
else if (values.upgrade) await upgrade();
else if (values.interop) await interop(positionals);
else if (values.versions)
  await onEach(positionals.length > 0 ? positionals.map(readVersion) : PULSAR_VERSIONS);
else await everything();

async function everything() {
  const ends = [...PULSAR_VERSIONS.slice(0, 1), ...PULSAR_VERSIONS.slice(-1)];
  const oldestAndNewest = ends.filter(hasJava);
  await step('Java tests', maven(AGENT, 'test'));
  await Promise.all([
    vitest('Unit tests', ['--project', 'pure', '--project', 'unit']),
    fetchPulsar([DEFAULT_VERSION, ...oldestAndNewest]),
  ]);
  await brokerTests(DEFAULT_VERSION, []);
  await Promise.all(oldestAndNewest.map((version) => brokerTests(version, SHORT_SUITE)));
}

function soak() {
  return vitest('Soak tests', SOAK_SUITE, { BEAMGATE_SOAK: '1' });
}

async function upgrade() {
  const settings = { BEAMGATE_RELEASED: await buildRelease() };
  await vitest('Upgrade tests', ['--project', 'broker'], settings);
}

/** @param {string[]} files With none, all. */
async function interop(files) {
  await fetchPulsar([DEFAULT_VERSION]);
  await vitest('Tests with other systems', [
    '--project',
    'interop',
    '--no-file-parallelism',
    ...files,
  ]);
}

/**
 * Goes on after a release that fails, since each takes minutes.
 *
 * @param {readonly PulsarVersion[]} versions
 */
async function onEach(versions) {
  await fetchPulsar(versions);
  const exclusions = ABOUT_THE_SERVER.flatMap((file) => ['--exclude', file]);
  const command = npmTool('vitest', 'run', '--project', 'broker', ...exclusions);
  const failed = [];
  for (const version of versions) {
    console.error(`Broker tests on Pulsar ${version}`);
    const code = await run(command, { env: { ...process.env, BEAMGATE_PULSAR: version } });
    // It was interrupted.
    if (code > 1) process.exit(code);
    if (code !== 0) failed.push(version);
  }
  if (failed.length > 0) fail(`the broker tests failed on Pulsar ${failed.join(', ')}`);
}

/**
 * Tests would fetch what they lack, but several at once, and Maven's repository takes one writer.
 *
 * @param {readonly PulsarVersion[]} brokers
 */
async function fetchPulsar(brokers) {
  for (const version of brokers) await resolveClassPath('broker', version);
  await resolveClassPath('proxy', PROXY_VERSION);
}

/**
 * @param {PulsarVersion} version
 * @param {string[]} files With none, all.
 */
function brokerTests(version, files) {
  const title = `Broker tests on Pulsar ${version}`;
  return vitest(title, ['--project', 'broker', ...files], { BEAMGATE_PULSAR: version });
}

/**
 * @param {string} title
 * @param {string[]} args
 * @param {Record<string, string>} [settings]
 */
function vitest(title, args, settings) {
  const env = { ...process.env, ...settings };
  return step(title, npmTool('vitest', 'run', ...args), { env, talkative: true });
}

/**
 * Outside CI, a release that needs a newer Java than there is gets skipped.
 *
 * @param {PulsarVersion} version
 */
function hasJava(version) {
  try {
    return Boolean(findJava(version));
  } catch (error) {
    const { message } = /** @type {Error} */ (error);
    if (process.env.CI) fail(message, 'install one, or set `BEAMGATE_JAVA_HOME` to its folder');
    console.error(`${message}, so its tests are skipped.`);
    return false;
  }
}

/** @param {string} text */
function readVersion(text) {
  const hint = `choose among ${PULSAR_VERSIONS.join(', ')}`;
  return findVersion(text) ?? fail(`cannot run Pulsar \`${text}\``, hint);
}

function readOptions() {
  try {
    return parseArgs({
      options: {
        versions: { type: 'boolean' },
        soak: { type: 'boolean' },
        upgrade: { type: 'boolean' },
        interop: { type: 'boolean' },
      },
      allowPositionals: process.argv.includes('--versions') || process.argv.includes('--interop'),
    });
  } catch (error) {
    return fail(String(error), 'to run some tests only, use `npx vitest run FILE`');
  }
}
