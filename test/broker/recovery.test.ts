import { cpSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import {
  agentReport,
  allow,
  attach,
  expectCutOff,
  expectUndisturbed,
  mayLookUp,
} from './agent-probes.ts';
import { useHarness } from './harness.ts';

const h = useHarness();

const attachAs = async (user) => attach(await h.client(user), user, 's');
const status = async () => (await agentReport(h))?.status;

async function restore(backup) {
  await h.server.stop();
  for (const file of readdirSync(h.server.dataDir).filter((it) => it !== 'admin.token')) {
    rmSync(join(h.server.dataDir, file));
  }
  expect(await h.cli('restore', backup, '--data', h.server.dataDir)).toMatchObject({ code: 0 });
  await h.server.start();
}

async function renewToken() {
  const { id, token } = await h.service.agentTokens.create('renewed');
  writeFileSync(h.agentTokenFile, token);
  return id;
}

/** Asks the broker about these users over and over, and gives those that it ever let in. */
function watch(users) {
  const admitted = new Set();
  let isWatching = true;
  const watching = (async () => {
    while (isWatching) {
      for (const user of users) if (await mayLookUp(h, user)) admitted.add(user);
    }
  })();
  return async () => {
    isWatching = false;
    await watching;
    return [...admitted];
  };
}

test("after a restore nothing reopens, new revocations arrive, and the brokers' state can go on", async () => {
  const users = ['steady', 'revoked', 'removed', 'revoked-later'];
  await h.apply({ policies: users.map((user) => allow([user])) });
  const backup = join(h.dir, 'backup');
  expect(await h.cli('backup', '--out', backup)).toMatchObject({ code: 0 });
  const [steady, revoked, removed, later] = await Promise.all(users.map(attachAs));
  await h.service.revocations.create({ kind: 'user', user: 'revoked' });
  await h.service.policies.delete('for-removed');
  await h.service.policies.create(allow(['added']));
  await h.enforced();
  await Promise.all([revoked, removed].map(expectCutOff));
  const added = await attachAs('added');

  const admitted = watch(['revoked', 'removed']);
  await restore(backup);

  await expect.poll(status).toBe('held');
  expect((await h.cli('revoke', 'list')).stdout).toContain('user revoked');
  expect(await h.cli('revoke', 'user', 'revoked-later', '--wait')).toMatchObject({ code: 0 });
  await expectCutOff(later);
  const [{ name }] = await h.service.revocations.list();
  expect(await h.cli('revoke', 'undo', name, '--wait')).toMatchObject({ code: 0 });
  expect(await mayLookUp(h, 'revoked-later')).toBe(true);
  const shown = await h.cli('recover');
  expect(shown).toMatchObject({ code: 1, stdout: expect.stringContaining('- policy for-removed') });
  expect(shown.stdout).toMatch(/Gains:\n.*user:removed/);

  expect(await h.cli('recover', '--keep', 'brokers', '--yes', '--wait')).toMatchObject({ code: 0 });
  expect(await status()).toBe('current');
  expect(await admitted()).toEqual([]);
  await expectUndisturbed(steady);
  await expectUndisturbed(added);
});

test("on a stale copy of its folder, the server's state goes on only by choice", async () => {
  await h.apply({ policies: ['steady', 'mallory', 'closed'].map((user) => allow([user])) });
  const copy = join(h.dir, 'copy');
  await h.server.stop();
  cpSync(h.server.dataDir, copy, { recursive: true });
  await h.server.start();
  const steady = await attachAs('steady');
  await h.service.revocations.create({ kind: 'user', user: 'mallory' });
  await h.service.policies.delete('for-closed');
  await h.enforced();

  const [mallory, closed] = [watch(['mallory']), watch(['closed'])];
  await h.server.stop();
  rmSync(h.server.dataDir, { recursive: true });
  cpSync(copy, h.server.dataDir, { recursive: true });
  await h.server.start();
  await expect.poll(status).toBe('held');
  expect(await closed()).toEqual([]);

  expect(await h.cli('recover', '--keep', 'server', '--yes', '--wait')).toMatchObject({ code: 0 });
  expect(await mayLookUp(h, 'closed')).toBe(true);
  expect(await mallory()).toEqual([]);
  await expectUndisturbed(steady);
});

test('a broker that starts with the token of a new root hands over what its cache revokes', async () => {
  await h.apply({ policies: [allow(['steady', 'frank'])] });
  const backup = join(h.dir, 'before-frank');
  expect(await h.cli('backup', '--out', backup)).toMatchObject({ code: 0 });
  expect(await mayLookUp(h, 'frank')).toBe(true);
  expect(await h.cli('revoke', 'user', 'frank', '--wait')).toMatchObject({ code: 0 });
  await h.broker.stop();
  await restore(backup);
  await h.api.keys.rotateRoot();
  const tokenId = await renewToken();

  await h.broker.start();

  expect(await mayLookUp(h, 'frank')).toBe(false);
  await expect
    .poll(() => agentReport(h))
    .toMatchObject({ status: 'current', tokenId, trustsRetiredRoot: false });
  expect((await h.cli('revoke', 'list')).stdout).toContain('user frank');
  expect([await mayLookUp(h, 'steady'), await mayLookUp(h, 'frank')]).toEqual([true, false]);
  expect(await h.cli('recover')).toMatchObject({ code: 0 });
});

test('a restart keeps a cache whose root the restored server does not know', async () => {
  await h.apply({ policies: [allow(['steady', 'grace'])] });
  const backup = join(h.dir, 'before-the-root');
  expect(await h.cli('backup', '--out', backup)).toMatchObject({ code: 0 });
  await h.api.keys.rotateRoot();
  const tokenId = await renewToken();
  await expect.poll(() => agentReport(h)).toMatchObject({ tokenId, trustsRetiredRoot: false });
  expect(await mayLookUp(h, 'grace')).toBe(true);
  expect(await h.cli('revoke', 'user', 'grace', '--wait')).toMatchObject({ code: 0 });
  await h.broker.stop();
  await restore(backup);
  await renewToken();
  h.broker.settings['beamgate.startup.wait.ms'] = 1000;

  await h.broker.start();

  await expect
    .poll(async () => (await agentReport(h))?.problem)
    .toMatch(/loses its revocations.*`beamgate.cache.dir`$/);
  expect([await mayLookUp(h, 'steady'), await mayLookUp(h, 'grace')]).toEqual([false, false]);
  expect(await h.cli('recover')).toMatchObject({ code: 1 });

  // The way out that docs/runbooks/restore.md gives.
  const cached = join(h.agentCacheDir, 'snapshot');
  const listed = readFileSync(cached, 'utf8').match(/^{"revocations.*/gm);
  expect(listed?.join()).toContain('{"user":"grace"}');
  await h.service.revocations.create({ kind: 'user', user: 'grace' });
  await h.broker.stop();
  rmSync(cached);
  await h.broker.start();
  await expect.poll(status).toBe('current');
  expect([await mayLookUp(h, 'steady'), await mayLookUp(h, 'grace')]).toEqual([true, false]);
});
