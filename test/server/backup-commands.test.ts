import { execFileSync } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import { lstatSync, readFileSync, statSync, symlinkSync, writeFileSync } from 'node:fs';
import { copyFile, open } from 'node:fs/promises';
import { join } from 'node:path';
import { generateX25519Identity, identityToRecipient } from 'age-encryption';
import { sql } from 'kysely';
import { describe, expect, test } from 'vitest';
import { readSecret } from '../../src/cli/backup-secret.ts';
import { downloadBackup } from '../../src/server/backup/download.ts';
import { restoreServer } from '../../src/server/backup/restore.ts';
import { locationOf } from '../../src/server/home.ts';
import { backUp } from '../../src/store/backup.ts';
import { openDatabase } from '../../src/store/database.ts';
import { STATE_FILE } from '../../src/store/schema.ts';
import { onBothDatabases, sqliteHome, temporaryDirectory } from '../store/databases.ts';
import { beamgate, enrol, event, serve, startCommand, workplace } from './fixture.ts';

const server = await serve(await sqliteHome());
const { service, cwd, run, write } = await workplace(server);
const path = (name: string) => join(cwd, name);
const agent = await enrol(server.url, service);
await run('backup --out empty');
// Enough that does not compress to fill a pipe many times over.
const noisy = (seq: number) => event(seq, { detail: randomBytes(1000).toString('base64') });
await agent.send(Array.from({ length: 3000 }, (_, seq) => noisy(seq)));
await run('backup --out plain');

const restore = (line: string) => run(`restore ${line} --data ${temporaryDirectory()}`);
const failure = (cause: string) => ({ code: 2, stderr: expect.stringContaining(cause) });
const success = { code: 0, stdout: expect.stringContaining('Restored 3,000 access events') };

test("an audit trail that ends before the backup's is not kept in its place", async () => {
  const [old, home] = [await sqliteHome(), await sqliteHome()];
  const earlier = await serve(old);
  await (await enrol(earlier.url, earlier.admin.service())).send([event(1)]);
  await earlier.close();
  await copyFile(join(old.data, 'audit.db'), join(home.data, 'audit.db'));
  expect(await run(`restore plain --data ${home.data}`)).toMatchObject(failure('audit.db-wal'));
});

test('a reset of the admin token revokes the one that a restore wrote', async () => {
  const home = await sqliteHome();
  await restoreServer(path('empty'), home);
  const reset = await serve({ ...home, resetAdminToken: true });
  const tokens = await reset.admin.apiTokens.list();
  expect(tokens.map(({ name, revokedAt }) => [name.split('-')[0], revokedAt === null])).toEqual([
    ['admin', false],
    ['restored', false],
    ['admin', true],
  ]);
});

describe('an encrypted backup', () => {
  test('opens with its passphrase alone', async () => {
    write('passphrase', 'correct horse\n');
    write('wrong', 'correct hose\n');
    await run('backup --out locked --passphrase-file passphrase');
    expect(readFileSync(path('locked'), 'latin1')).toMatch(/^age-encryption.org\/v1\n-> scrypt/);
    expect(await restore('locked')).toMatchObject(failure('encrypted with a passphrase'));
    expect(await restore('locked --passphrase-file wrong')).toMatchObject(
      failure('this is not the passphrase'),
    );
    expect(await restore('locked --passphrase-file passphrase')).toMatchObject(success);
    expect(await restore('plain --passphrase-file passphrase')).toMatchObject({
      ...success,
      stderr: expect.stringContaining('was not encrypted'),
    });
    expect(await run('backup --out passphrase --passphrase-file passphrase')).toMatchObject(
      failure('overwrite its own secret'),
    );
  });

  test('is made with a public key, and opens with the private one unless it is damaged', async () => {
    const key = await generateX25519Identity();
    write('private', `# created: today\r\n${key}\r\n`);
    write('public', await identityToRecipient(key));
    write('other', await generateX25519Identity());
    await run('backup --out keyed --key-file public');
    writeFileSync(path('short'), readFileSync(path('keyed')).subarray(0, -20));
    for (const [line, cause] of [
      ['keyed', 'encrypted with a key'],
      ['keyed --key-file public', 'a public key cannot open it'],
      ['keyed --key-file other', 'this is not the key'],
      ['short --key-file private', 'damaged or cut short'],
    ]) {
      expect(await restore(line)).toMatchObject(failure(cause));
    }
    expect(await restore('keyed --key-file private')).toMatchObject(success);
  });

  test.each(['clé un', 'clé un\n', '\uFEFFclé un\r\n', '\nclé un \n\n', 'cle\u0301 un\r'])(
    'takes a passphrase saved as %j',
    async (text) => {
      write('saved', text);
      expect(await readSecret({ passphraseFile: path('saved') })).toEqual({ passphrase: 'clé un' });
    },
  );

  test.each([
    ['passphraseFile', ' \n', 'no passphrase'],
    ['passphraseFile', 'one\ntwo', 'has 2 lines'],
    ['passphraseFile', `age1${'q'.repeat(58)}`, 'holds a key'],
    ['passphraseFile', 'u\0t\0f\0', 'not UTF-8'],
    ['keyFile', '# nothing', 'no key'],
    ['keyFile', '#\nAGE-SECRET-KEY-1MISTYPED', /^line 2 of \S+ is not an age key$/],
  ])('refuses a %s that holds %j', async (option, text, cause) => {
    write('saved', text);
    await expect(readSecret({ [option]: path('saved') })).rejects.toThrow(cause);
  });
});

test('only its owner can read a backup, whatever was at its path', async () => {
  for (const name of ['file', 'linked']) writeFileSync(path(name), '', { mode: 0o644 });
  symlinkSync('linked', path('link'));
  symlinkSync('nothing-yet', path('dangling'));
  for (const name of ['file', 'link', 'dangling']) {
    await run(`backup --no-events --out ${name}`);
    expect(statSync(path(name)).mode & 0o777).toBe(0o600);
    expect(statSync(path(name)).size).toBeGreaterThan(0);
    expect(lstatSync(path(name)).isSymbolicLink()).toBe(name !== 'file');
  }
});

test('a restore lists the credentials that it makes usable', async () => {
  const { admin } = server;
  await admin.apiTokens.create({ name: 'in-use', role: 'auditor' });
  await admin.apiTokens.revoke(
    (await admin.apiTokens.create({ name: 'gone', role: 'auditor' })).id,
  );
  await service.agentTokens.revoke((await service.agentTokens.create('gone')).id);
  await run('member set user:carol --role auditor');
  await run('backup --no-events --out listed');
  const { stdout, stderr } = await restore('listed');
  expect(stdout).toMatch(/api-token +in-use +auditor/);
  expect(stdout).toMatch(/agent-token +brokers +service /);
  expect(stdout).toMatch(/member +user:carol +auditor/);
  expect(stdout).not.toContain('gone');
  expect(stderr).toContain('revoke again');
});

test('a backup that fails ends in an error, and not as if it were whole', async () => {
  const backup = downloadBackup({
    location: { directory: temporaryDirectory() },
    withEvents: true,
  });
  await expect(backup.toArray()).rejects.toThrow('the backup failed: no such table');
});

onBothDatabases((newHome) => {
  /** Kills a restore that waits for the end of its file. */
  async function killRestore({ data, database }) {
    const pipe = join(temporaryDirectory(), 'pipe');
    execFileSync('mkfifo', [pipe]);
    const env = { BEAMGATE_DATABASE: database };
    const { stop } = startCommand(['restore', pipe, '--data', data], { env });
    const input = await open(pipe, 'w');
    await input.writeFile(readFileSync(path('plain')).subarray(0, -100));
    await stop('SIGKILL');
    await input.close();
  }

  test('no server starts where a restore was killed, until it has been run again', async () => {
    const home = await newHome();
    await killRestore(home);
    const env = { BEAMGATE_DATABASE: home.database };
    const { code, stderr } = await beamgate(['serve', '--data', home.data, '--port', '0'], { env });
    expect(code).not.toBe(0);
    expect(stderr).toMatch(/has not finished\n.*run `beamgate restore` again/);
    await expect(restoreServer(path('missing'), home)).rejects.toThrow('ENOENT');
    await expect(serve(home)).rejects.toThrow('has not finished');

    expect(await restoreServer(path('plain'), home)).toMatchObject({ events: 3000 });
    expect(await (await serve(home)).admin.services.list()).toHaveLength(2);
  });

  test('a restore that cannot begin leaves a place as it was', async () => {
    const home = await newHome();
    await expect(restoreServer(path('missing'), home)).rejects.toThrow('ENOENT');
    await (await serve(home)).close();
    await expect(restoreServer(path('plain'), home)).rejects.toThrow('already');
    await serve(home);
  });

  test('large rows are backed up a few at a time, and all restored', async () => {
    const home = await newHome();
    await (await serve(home)).close();
    const db = openDatabase(locationOf(home), STATE_FILE);
    const detail = 'é'.repeat(1.5 * 2 ** 20);
    for (let id = 100; id < 106; id++) {
      await sql`insert into journal (id, time, actor, action, detail)
        values (${id}, 0, 'test', 'large', ${detail})`.execute(db);
    }
    await db.destroy();
    for await (const page of backUp(locationOf(home), false)) {
      expect(page.length).toBeLessThan(2 * detail.length);
    }

    const backup = downloadBackup({ location: locationOf(home), withEvents: false });
    writeFileSync(path('large'), Buffer.concat(await backup.toArray()));
    const copy = await newHome();
    await restoreServer(path('large'), copy);
    const entries = await (await serve(copy)).admin.journal({ actor: 'test' });
    expect(entries.map((entry) => entry.detail === detail)).toEqual(Array(6).fill(true));
  });

  if (newHome !== sqliteHome) return;

  test("a kill between SQLite's two commits leaves no events for the next restore to keep", async () => {
    // The state as a kill leaves it, beside the events that the same restore committed.
    const [killed, finished] = [await sqliteHome(), await sqliteHome()];
    await killRestore(killed);
    await expect(serve(killed)).rejects.toThrow('has not finished');
    await copyFile(join(killed.data, STATE_FILE), join(finished.data, STATE_FILE));
    await restoreServer(path('plain'), finished);
    await copyFile(join(finished.data, 'audit.db'), join(killed.data, 'audit.db'));

    await expect(serve(killed)).rejects.toThrow('has not finished');
    expect(await restoreServer(path('empty'), killed)).toMatchObject({ keptEvents: false });

    // The trail of a server is kept, even one that comes after a kill.
    const other = await sqliteHome();
    await killRestore(other);
    await copyFile(join(finished.data, 'audit.db'), join(other.data, 'audit.db'));
    await expect(serve(other)).rejects.toThrow('has not finished');
    expect(await restoreServer(path('empty'), other)).toMatchObject({ keptEvents: true });
  });
});
