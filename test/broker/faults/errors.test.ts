import { rm, writeFile } from 'node:fs/promises';
import { delimiter, join } from 'node:path';
import { afterEach, beforeAll, expect, test } from 'vitest';
import { run } from '../../../src/sandbox/child.ts';
import { findJava, resolveClassPath, TOKEN_PROVIDER } from '../../../src/sandbox/index.ts';
import { allow, attach, attachedTo, expectCutOff } from '../agent-probes.ts';
import { expectRefused, useHarness, VERSION } from '../harness.ts';

const h = useHarness({
  start: false,
  settings: {
    topicFactoryClassName: 'Saboteur$Topics',
    authenticationProviders: `${TOKEN_PROVIDER},Saboteur$SignIn`,
  },
});

const flag = () => join(h.broker.dir, 'broken');
const sabotage = () => writeFile(flag(), '');
const repair = () => rm(flag(), { force: true });

beforeAll(async () => {
  const classes = join(h.dir, 'classes');
  const jars = (await resolveClassPath('broker', VERSION)).join(delimiter);
  const source = join(import.meta.dirname, 'Saboteur.java');
  const javac = `${findJava(VERSION).command}c`;
  const { code, stderr } = await run([javac, '-proc:none', '-cp', jars, '-d', classes, source]);
  expect(code, stderr).toBe(0);
  h.broker.extraJars.push(classes);
  await h.broker.start();
  await h.apply({ policies: [allow(['ann', 'bob'])] });
});
afterEach(repair);

test('an error while deciding refuses, and is recorded', async () => {
  const client = await h.client({
    plugin: 'org.apache.pulsar.client.impl.auth.AuthenticationBasic',
    parameters: JSON.stringify({ userId: 'ann', password: 'any' }),
  });
  await client.send('plain', 'fine');

  await sabotage();

  await expectRefused(client.producer('plain'));
  await expect
    .poll(() => h.audit({ user: 'ann', outcome: 'refused' }))
    .toMatchObject([{ reason: 'error' }]);
  await repair();
  await client.send('plain', 'fine again');
});

test('a topic that fails the cut-off pass spares no other, and the change is not acknowledged', async () => {
  const client = await h.client('bob');
  const faulty = await attach(client, 'faulty', 'bob');
  const sound = await attach(client, 'sound', 'bob');
  await sabotage();

  expect((await h.cli('revoke', 'user', 'bob', '--wait', '--timeout', '3s')).code).toBe(1);

  await expectCutOff(sound);
  expect(await attachedTo(h, 'faulty')).toBe(2);
  expect((await h.cli('agent', 'list')).stderr).toMatch(/cut-off pass has not finished.*faulty/);

  await repair();
  expect(await h.service.rollout()).toMatchObject({ complete: true });
  expect(await attachedTo(h, 'faulty')).toBe(0);
  await expectCutOff(faulty);
});
