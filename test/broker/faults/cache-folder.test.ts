import { mkdir, readdir, readFile, rename, rm, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { run } from '../../../src/sandbox/child.ts';
import {
  allow,
  attach,
  expectCutOff,
  expectUndisturbed,
  mayLookUp,
  metric,
} from '../agent-probes.ts';
import { useHarness } from '../harness.ts';

const h = useHarness({ start: false, settings: { 'beamgate.startup.wait.ms': 100 } });

const cacheFile = () => join(h.agentCacheDir, 'snapshot');
const cached = () => readFile(cacheFile(), 'utf8').catch(() => undefined);

/** Changes the policies to let in only this user, and sees that enforced and recorded. */
async function expectToWork(user: string) {
  await h.apply({ policies: [allow([user])] });
  expect(await mayLookUp(h, user)).toBe(true);
  expect(await mayLookUp(h, `not-${user}`)).toBe(false);
  await expect.poll(() => h.audit({ user: `not-${user}` })).toHaveLength(1);
}

/** Makes the broker's writes fail past this size of file, as a full disk does, even for root. */
async function limitFiles(bytes: number | 'unlimited') {
  const limit = ['prlimit', `--pid=${h.broker.pid}`, `--fsize=${bytes}:`];
  expect(await run(limit)).toMatchObject({ code: 0 });
}

/** Puts a named pipe there. Whoever opens it hangs beyond interruption, as on a dead disk. */
async function hang(file: string) {
  const pipe = `${file}.pipe`;
  expect(await run(['mkfifo', pipe])).toMatchObject({ code: 0 });
  await rename(pipe, file);
}

test('a corrupt cache folder is not believed, and mends itself', async () => {
  await h.apply({ policies: [allow(['alice'])] });
  const genuine = await h.service.snapshot();
  const spool = join(h.agentCacheDir, 'spool-0');
  await mkdir(spool, { recursive: true });
  await writeFile(cacheFile(), genuine.slice(0, -20) + 'A'.repeat(20));
  await writeFile(join(spool, 'stray'), 'not a segment');
  await h.server.kill();

  await h.broker.start();

  expect(h.broker.log()).toContain('Beamgate does not use the snapshot in');
  expect(await mayLookUp(h, 'alice')).toBe(false);
  // Refusals share their files with REST changes, which Pulsar 3.0 makes as it starts.
  const files = async () =>
    (await readdir(spool)).filter((it) => it.includes('REFUSED')).map((it) => join(spool, it));
  const spooled = async () =>
    (await Promise.all((await files()).map((file) => readFile(file, 'utf8')))).join('');
  await expect.poll(spooled).toContain('"alice"');
  const damaged = (await spooled()).trim().split('\n').length;
  for (const file of await files()) await writeFile(file, Buffer.alloc(300, 0xff));

  await h.server.start();
  const lost = async () => (await h.audit({ kind: 'lost' })).reduce((sum, it) => sum + it.count, 0);
  await expect.poll(lost).toBe(damaged);
  await expectToWork('bob');
  await expect.poll(cached).toBe(await h.service.snapshot());
});

test('one that cannot be written stops nothing', async () => {
  // Permissions would not hold root back, but a plain file in the folder's place does.
  const aside = `${h.agentCacheDir}.aside`;
  await rename(h.agentCacheDir, aside);
  await writeFile(h.agentCacheDir, '');

  await expectToWork('carol');

  await expect.poll(() => h.broker.log()).toContain('cannot write to `beamgate.cache.dir`');
  expect(h.broker.log()).toContain('cannot spool audit events');
  await rm(h.agentCacheDir);
  await rename(aside, h.agentCacheDir);
  await expectToWork('dave');
  await expect.poll(cached).toBe(await h.service.snapshot());
});

test.runIf(process.platform === 'linux')(
  'a full one stops nothing, keeps no outdated snapshot, and is used again given room',
  async () => {
    await limitFiles(1024);

    await expectToWork('erin');
    await expect.poll(cached).toBeUndefined();

    await h.server.kill();
    for (let i = 0; i < 20; i++) await mayLookUp(h, 'while-full', `n${i}`);
    await expect.poll(() => h.broker.log()).toMatch(/cannot spool audit events.*File too large/);

    await limitFiles('unlimited');
    await h.server.start();
    await expect.poll(cached).toBe(await h.service.snapshot());
    await expect.poll(() => h.audit({ user: 'while-full' })).toHaveLength(20);
  },
);

test('one that hangs holds up no revocation, no metrics and no stop', async () => {
  await h.apply({ policies: [allow(['frank', 'grace', 'heidi'])] });
  const attachAs = async (user: string) => attach(await h.client(user), 'hung', user);
  const [frank, grace, heidi] = await Promise.all(['frank', 'grace', 'heidi'].map(attachAs));
  await expect.poll(cached).toBe(await h.service.snapshot());
  const token = await readFile(h.agentTokenFile, 'utf8');

  // With the server down, a segment stays in the spool for the broker to come back to.
  await h.server.kill();
  const spool = join(h.agentCacheDir, 'spool-0');
  const segments = async () => (await readdir(spool)).filter((name) => name.includes('REFUSED'));
  await mayLookUp(h, 'stranger');
  await expect.poll(segments).not.toEqual([]);
  for (const name of await segments()) await hang(join(spool, name));
  await hang(join(h.agentCacheDir, `snapshot-${h.broker.pid}.tmp`));
  await hang(h.agentTokenFile);
  await expect.poll(() => h.broker.log()).toMatch(/reread its token.*disk has not answered/);
  await expect.poll(() => h.broker.log()).toMatch(/audit events: the disk has not answered/);
  await h.server.start();
  await h.enforced();

  for (const [user, pair] of Object.entries({ frank, grace })) {
    expect(await h.cli('revoke', 'user', user, '--wait')).toMatchObject({ code: 0 });
    await expectCutOff(pair);
    await expect.poll(() => h.broker.log()).toContain(`cut off topic.CONSUME by "${user}"`);
  }
  await expectUndisturbed(heidi);
  expect(await metric(h.broker, 'beamgate_cut_offs_total')).toBe(4);
  await expect.poll(cached).toBeUndefined();
  expect(h.broker.log()).toMatch(/cannot save its snapshot.*disk has not answered/);

  await h.closeClients();
  h.broker.signal('SIGTERM');
  await expect.poll(() => h.broker.running).toBe(false);
  await rm(h.agentTokenFile);
  await writeFile(h.agentTokenFile, token);
});

test('nor does it hold up a start', async () => {
  await h.broker.kill();
  await hang(cacheFile());
  await hang(join(h.agentCacheDir, 'spool-0', 'lock'));
  h.broker.settings['beamgate.startup.wait.ms'] = undefined;

  await h.broker.start();

  expect(h.broker.log()).toMatch(/starts without the snapshot in .*disk has not answered/);
  await expectToWork('ivan');
});
