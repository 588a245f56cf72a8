import { once } from 'node:events';
import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { fileURLToPath } from 'node:url';
import { agentJar, type Driver, type PulsarVersion, startDriver } from '../src/sandbox/index.ts';
import { Jvm } from '../src/sandbox/jvm.ts';
import { type Run, rounded } from './benchmark.ts';

const BENCH_JAR = fileURLToPath(new URL('jvm/target/bench.jar', import.meta.url));

function jvmOptions({ quick }: Run, extraJars: string[] = []) {
  return { extraJars: [...extraJars, agentJar(), BENCH_JAR], fullSpeed: !quick };
}

/** Starts a JVM in which to call the classes of `jvm/`. */
export async function startJava(run: Run): Promise<Driver> {
  const driver = await startDriver({ dir: join(run.dir, 'java'), ...jvmOptions(run) });
  run.defer(() => driver.stop());
  return driver;
}

export interface Suite {
  /** A JMH class in `jvm/`. */
  name: string;
  /** The broker on whose class path it runs. */
  pulsar: PulsarVersion;
  extraJars?: string[];
  /** How long each trial runs before it is measured. */
  warmUpSeconds: number;
  /** The values of each `@Param`. */
  params: Record<string, string[]>;
}

interface JmhResult {
  params: Record<string, string>;
  primaryMetric: { score: number; scoreError: number | 'NaN' };
}

/** A mean in microseconds, and half the width of its 99.9% confidence interval. */
export interface Score {
  mean: number;
  error: number;
}

export function describe({ mean, error }: Score): string {
  return `${rounded(mean)}${error ? ` ± ${error.toFixed(2)}` : ''} µs`;
}

/** Runs a JMH suite, and gives the function that finds a trial's score by its parameters. */
export async function jmh(run: Run, { name, pulsar, warmUpSeconds, params, extraJars }: Suite) {
  const results = join(run.dir, 'jmh.json');
  const timing = run.quick
    ? '-f 0 -wi 1 -w 100ms -i 1 -r 100ms'
    : `-f 1 -wi ${warmUpSeconds} -w 1s -i 6 -r 500ms`;
  const jvm = await Jvm.prepare('jmh', 'broker', pulsar, run.dir);
  const child = await jvm.spawn(
    [
      ...['org.openjdk.jmh.Main', name, ...timing.split(' ')],
      ...['-bm', 'avgt', '-tu', 'us', '-foe', 'true', '-rf', 'json', '-rff', results],
      ...Object.entries(params).flatMap(([param, values]) => ['-p', `${param}=${values}`]),
    ],
    { ...jvmOptions(run, extraJars), logLevels: { 'io.beamgate': 'error' } },
  );
  const [stdout, stderr] = await Promise.all([
    text(child.stdout),
    text(child.stderr),
    once(child, 'close'),
  ]);
  if (child.exitCode !== 0) throw new Error(`JMH failed:\n${stdout.slice(-4000)}${stderr}`);

  const trials: JmhResult[] = JSON.parse(await readFile(results, 'utf8'));
  return (...values: string[]): Score => {
    const trial = trials.find((it) => values.every((v) => Object.values(it.params).includes(v)));
    if (!trial) throw new Error(`JMH ran no trial of ${values}`);
    return { mean: trial.primaryMetric.score, error: Number(trial.primaryMetric.scoreError) };
  };
}
