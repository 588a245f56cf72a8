import type { ChildProcessWithoutNullStreams } from 'node:child_process';
import { existsSync, statSync } from 'node:fs';
import { copyFile, rm, writeFile } from 'node:fs/promises';
import { delimiter, join } from 'node:path';
import { driverJar } from './artifacts.ts';
import { cachePath, fillCache } from './cache.ts';
import { run, spawnChild } from './child.ts';
import { type Component, resolveClassPath } from './class-path.ts';
import { findJava, type JavaRuntime } from './find-java.ts';
import { withProgress } from './progress.ts';
import { writeProperties } from './properties.ts';
import type { PulsarVersion } from './versions.ts';

export interface JvmOptions {
  /** Levels by logger name, on top of `warn` for Pulsar and `info` for Beamgate. */
  logLevels?: Record<string, 'debug' | 'info' | 'warn' | 'error' | 'off'>;
  /** Runs with the JVM's usual compilers and collector, as a benchmark must. */
  fullSpeed?: boolean;
  /** Added to the environment. */
  env?: Record<string, string>;
}

const OPENED_PACKAGES = [
  'java.base/java.io',
  'java.base/java.nio',
  'java.base/java.util.zip',
  'java.base/jdk.internal.misc',
  'java.base/jdk.internal.platform',
  'java.base/sun.net',
  'java.management/sun.management',
  'jdk.management/com.sun.management.internal',
];

/** The whole heap at the start, as Pulsar's launcher takes it, so that no page fault is measured. */
const FULL_SPEED = ['-Xms2g', '-Xmx2g', '-XX:+AlwaysPreTouch'];

const QUICK_START = ['-Xms256m', '-Xmx1g', '-XX:TieredStopAtLevel=1', '-XX:+UseSerialGC'];

/**
 * Launches JVMs on one of Pulsar's class paths.
 *
 * A class data archive takes about a third off the processor time of a start, but costs some ten
 * starts to make. So one is made only with `BEAMGATE_ARCHIVE_CLASSES` set: a first run notes the
 * classes it loads, and the next archives them in the cache.
 */
export class Jvm {
  readonly #java: JavaRuntime;
  readonly #jars: string[];
  readonly #dir: string;
  readonly #classList: string;
  readonly #archive: string;

  /** `name` says what the JVM runs. Its files go in `dir`, an absolute path, where it also runs. */
  static async prepare(
    name: string,
    component: Component,
    version: PulsarVersion,
    dir: string,
  ): Promise<Jvm> {
    const java = findJava(version);
    return new Jvm(`${name}-${version}`, java, await resolveClassPath(component, version), dir);
  }

  private constructor(name: string, java: JavaRuntime, jars: string[], dir: string) {
    this.#java = java;
    this.#jars = jars;
    this.#dir = dir;
    const inputs = JSON.stringify([java, jars.map((jar) => [jar, statSync(jar).mtimeMs])]);
    this.#classList = cachePath(`${name}.classlist`, inputs);
    this.#archive = cachePath(`${name}.jsa`, inputs);
  }

  async spawn(
    mainAndArguments: string[],
    options: JvmOptions & { extraJars?: string[] },
  ): Promise<ChildProcessWithoutNullStreams> {
    const classPath = [...this.#jars, driverJar(), ...(options.extraJars ?? [])];
    const command = [
      this.#java.command,
      ...(options.fullSpeed ? FULL_SPEED : QUICK_START),
      ...['-XX:-UsePerfData', '-Xlog:disable', ...(await this.#classSharing())],
      ...OPENED_PACKAGES.map((name) => `--add-opens=${name}=ALL-UNNAMED`),
      '-Dio.netty.tryReflectionSetAccessible=true',
      '-Dlog4j2.disable.jmx=true',
      `-Dlog4j2.configurationFile=${await this.#writeLogSettings(options)}`,
      `-Djava.io.tmpdir=${this.#dir}`,
      await classPathArgument(classPath, this.#dir),
      ...mainAndArguments,
    ];
    // Under the C locale, Java cannot open a path that is not ASCII.
    return spawnChild(command, { ...process.env, LC_ALL: 'C.UTF-8', ...options.env }, this.#dir);
  }

  /** Keeps the list of the classes loaded so far, if this is the run that notes them. */
  async rememberClasses(): Promise<void> {
    const noted = join(this.#dir, 'classlist');
    if (existsSync(noted)) await fillCache(this.#classList, (output) => copyFile(noted, output));
  }

  async #classSharing(): Promise<string[]> {
    if (!existsSync(this.#archive) && !process.env.BEAMGATE_ARCHIVE_CLASSES) return [];
    if (!existsSync(this.#classList)) {
      await rm(join(this.#dir, 'classlist'), { force: true });
      return [`-XX:DumpLoadedClassList=${join(this.#dir, 'classlist')}`];
    }
    await fillCache(this.#archive, (output, scratch) =>
      withProgress("Archiving Pulsar's classes for quicker starts (once)", async () => {
        const { code } = await run([
          this.#java.command,
          ...['-Xshare:dump', `-XX:SharedClassListFile=${this.#classList}`],
          `-XX:SharedArchiveFile=${output}`,
          await classPathArgument(this.#jars, scratch),
        ]);
        // A JVM starts without an archive that it cannot read, and we do not try again.
        if (code !== 0) await writeFile(output, '');
      }),
    );
    return [`-XX:SharedArchiveFile=${this.#archive}`];
  }

  async #writeLogSettings({ logLevels }: JvmOptions): Promise<string> {
    const loggers = Object.entries({ 'io.beamgate': 'info', ...logLevels }).flatMap(
      ([name, level], index) => [
        [`logger.l${index}.name`, name],
        [`logger.l${index}.level`, level],
      ],
    );
    const file = join(this.#dir, 'log4j2.properties');
    await writeProperties(file, {
      'appender.out.type': 'Console',
      'appender.out.name': 'out',
      'appender.out.layout.type': 'PatternLayout',
      'appender.out.layout.pattern': '%d{HH:mm:ss.SSS} %-5level %logger - %msg%n',
      'rootLogger.level': 'warn',
      'rootLogger.appenderRef.out.ref': 'out',
      ...Object.fromEntries(loggers),
    });
    return file;
  }
}

/** Passes the class path in a file, since it names hundreds of JARs. */
async function classPathArgument(jars: string[], dir: string): Promise<string> {
  const file = join(dir, 'class-path');
  await writeFile(file, `-cp ${JSON.stringify(jars.join(delimiter))}\n`);
  return `@${file}`;
}
