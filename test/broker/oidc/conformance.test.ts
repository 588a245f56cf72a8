import { mkdtemp, readFile, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { delimiter, join } from 'node:path';
import { createInterface } from 'node:readline';
import { fileURLToPath } from 'node:url';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { ended, run } from '../../../src/sandbox/child.ts';
import type { Component } from '../../../src/sandbox/class-path.ts';
import {
  agentJar,
  DEFAULT_VERSION,
  type PulsarVersion,
  resolveClassPath,
} from '../../../src/sandbox/index.ts';
import { Jvm } from '../../../src/sandbox/jvm.ts';
import { CASES, type Case, stepsOf } from '../../oidc/conformance/cases.ts';
import {
  begin,
  conforms,
  eachCase,
  play,
  type Subject,
  useWorld,
} from '../../oidc/conformance/suite.ts';
import { VERSION } from '../harness.ts';

const world = useWorld();
let dir: string;
let providerJars: string[];

beforeAll(async () => {
  dir = await mkdtemp(join(tmpdir(), 'beamgate-subject-'));
  const source = fileURLToPath(new URL('ConformanceSubject.java', import.meta.url));
  providerJars = await resolveClassPath('broker-auth-oidc', '4.0.8');
  const jars = [agentJar(), ...providerJars].join(delimiter);
  const javac = await run(['javac', '--release=17', '-proc:none', '-cp', jars, '-d', dir, source]);
  expect(javac.code, javac.stderr).toBe(0);
});
afterAll(() => rm(dir, { recursive: true, force: true }));

function useJava(
  name: 'beamgate' | 'pulsar',
  component: Component,
  version: PulsarVersion,
): Subject {
  let call: (request: object) => Promise<never>;
  beforeAll(async () => {
    const jvm = await Jvm.prepare('conformance', component, version, dir);
    const child = await jvm.spawn(['io.beamgate.pulsar.oidc.ConformanceSubject', name], {
      extraJars: [dir, ...(name === 'pulsar' ? providerJars : []), agentJar()],
      env: { HOME: world.dir, KUBECONFIG: join(world.dir, 'kubeconfig') },
    });
    let log = '';
    child.stderr.on('data', (chunk) => {
      log += chunk;
    });
    const answers = createInterface(child.stdout)[Symbol.asyncIterator]();
    call = async (request) => {
      child.stdin.write(`${JSON.stringify(request)}\n`);
      const { done, value } = await answers.next();
      return done ? expect.fail(log) : JSON.parse(value);
    };
    return async () => {
      child.stdin.end();
      await ended(child);
    };
  });
  return {
    start: (settings, environment) => call({ settings, environment }),
    verify: (token, now, times) => call({ token, now, times }),
  };
}

/** Without a kubeconfig, Pulsar's provider would look for this machine's own cluster. */
function suitsPulsar(testCase: Case): boolean {
  const { settings, files = {} } = testCase;
  const discovers = String(settings.openIDFallbackDiscoveryMode).startsWith('KUBERNETES');
  return (
    !Object.keys(settings).some((name) => /^openID(Issuer|Groups|Kubernetes)/.test(name)) &&
    !stepsOf(testCase).some((step) => step.after) &&
    (!discovers || 'kubeconfig' in files)
  );
}

describe('the packaged JAR', () => conforms(world, useJava('beamgate', 'broker', VERSION)));

describe.runIf(VERSION === DEFAULT_VERSION)("Pulsar's own provider at 4.0.8", () => {
  const subject = useJava('pulsar', 'proxy', '4.0.8');

  eachCase(
    CASES.map(([file, cases]) => [file, cases.filter(suitsPulsar)]),
    async (original) => {
      const { testCase, started } = await begin(world, subject, original);
      const startUp = testCase.refuses ? 'refuses to start' : 'starts';
      if (testCase.refuses || started.error) {
        const seen = started.error ? 'refuses to start' : 'starts';
        return expect(seen, started.error).toBe(testCase.pulsar?.gives ?? startUp);
      }
      for await (const { step, label, verify } of play(world, subject, testCase)) {
        const expected = step.pulsar?.gives ?? step.expect ?? {};
        const [outcome] = await verify();
        const { principal = 'alice' } = typeof expected === 'string' ? {} : expected;
        expect
          .soft(outcome, label)
          .toMatchObject(typeof expected === 'string' ? { code: expected } : { principal });
      }
    },
  );

  test('every difference is in the documentation', async () => {
    const page = await readFile(
      new URL('../../../docs/reference/oidc.md', import.meta.url),
      'utf8',
    );
    const steps = CASES.flatMap(([, cases]) => cases.flatMap(stepsOf));
    const rows = new Set(steps.flatMap(({ pulsar }) => pulsar?.differs ?? []));
    expect([...rows].filter((row) => !page.includes(`\n| ${row} `))).toEqual([]);
  });
});
