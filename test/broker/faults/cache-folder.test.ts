import { mkdir, readdir, readFile, rename, rm, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { run } from '../../../src/sandbox/child.ts';
import { allow, mayLookUp } from '../agent-probes.ts';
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
  await expect.poll(() => h.broker.log()).toContain('refused topic.LOOKUP by "alice"');
  for (const name of await readdir(spool)) {
    if (name.includes('REFUSED')) await writeFile(join(spool, name), Buffer.alloc(300, 0xff));
  }

  await h.server.start();
  await expect.poll(() => h.audit({ kind: 'lost' })).toMatchObject([{ count: 1 }]);
  await expectToWork('bob');
  expect(await cached()).toBe(await h.service.snapshot());
});

test('one that cannot be written stops nothing', async () => {
  // Permissions would not hold root back, but a plain file in the folder's place does.
  const aside = `${h.agentCacheDir}.aside`;
  await rename(h.agentCacheDir, aside);
  await writeFile(h.agentCacheDir, '');

  await expectToWork('carol');

  expect(h.broker.log()).toContain('cannot write to `beamgate.cache.dir`');
  expect(h.broker.log()).toContain('cannot spool audit events');
  await rm(h.agentCacheDir);
  await rename(aside, h.agentCacheDir);
  await expectToWork('dave');
  expect(await cached()).toBe(await h.service.snapshot());
});

test.runIf(process.platform === 'linux')(
  'a full one stops nothing, keeps no outdated snapshot, and is used again given room',
  async () => {
    await limitFiles(1024);

    await expectToWork('erin');
    expect(await cached()).toBeUndefined();

    await h.server.kill();
    for (let i = 0; i < 20; i++) await mayLookUp(h, 'while-full', `n${i}`);
    await expect.poll(() => h.broker.log()).toMatch(/cannot spool audit events.*File too large/);

    await limitFiles('unlimited');
    await h.server.start();
    await expect.poll(cached).toBe(await h.service.snapshot());
    await expect.poll(() => h.audit({ user: 'while-full' })).toHaveLength(20);
  },
);
