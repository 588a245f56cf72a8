import { expect, test } from 'vitest';
import { tokenId } from '../../src/oidc/index.ts';
import { StaticTokens } from '../../src/sandbox/tokens.ts';
import { onBothDatabases, sqliteHome } from '../store/databases.ts';
import { allow, beamgate, enrol, event, serve } from './fixture.ts';

const TOKEN = 'ab'.repeat(32);
const tokens = new StaticTokens();

/** A new server whose service has an agent, and has seen these events. */
async function guarded({ events = [], report = {}, newHome = sqliteHome } = {}) {
  const server = await serve(await newHome());
  const service = server.admin.service();
  const agent = await enrol(server.url, service, report);
  await agent.sync();
  await agent.send(events.map((more, seq) => event(seq, more)));
  const env = { BEAMGATE_URL: server.url, BEAMGATE_TOKEN: server.token };
  return {
    server,
    service,
    run: (line: string, input?: string) => beamgate(line.split(' '), { env, input }),
    stored: async () => (await service.revocations.list()).map(({ value }) => value),
  };
}

test('every command takes a user as a policy spells it', async () => {
  const { service, run, stored } = await guarded({ events: [{ token: TOKEN }] });
  await service.policies.create(allow('orders'));
  const check = 'check --user user:alice --access produce --resource sales/orders';
  expect((await run(check)).code).toBe(0);
  expect((await run('what-can --user user:alice')).stdout).toContain('sales/orders');
  expect((await run('audit --user user:alice')).stdout).toContain('topic.PRODUCE');

  expect(await run('revoke user user:alice')).toMatchObject({ code: 0, stderr: '' });
  await run('revoke user user\\:odd');

  expect((await stored()).map(({ user }) => user)).toEqual(['user:odd', 'alice']);
  expect((await run(check)).stdout).toContain('revoked');
  for (const several of ['group:staff', 'user:a*']) {
    expect(await run(`revoke user ${several}`)).toMatchObject({ code: 2, stdout: '' });
  }
});

test('a user that was never seen and that no policy names gets a warning', async () => {
  const { service } = await guarded({ events: [{ user: 'seen', allowed: false }] });
  const subjects = ['group:staff', 'user:loader-*', 'everyone'];
  const policies = [allow('orders', 'sales', { subjects })];
  await service.apply({ set: { groups: { staff: ['carol'] }, policies } });
  const warned = [];
  for (const user of ['seen', 'carol', 'loader-1', 'carl', 'loader-*']) {
    const { id } = await service.revocations.create({ kind: 'user', user });
    if ((await service.revocations.doubts(id)).user) warned.push(user);
  }
  expect(warned).toEqual(['carl', 'loader-*']);
});

test('a token is taken from standard input as people paste it, and never shown', async () => {
  const { run, stored } = await guarded();
  const token = await tokens.mint('alice');
  const { code, stdout } = await run(
    'revoke token',
    `\ufeffBearer ${token.replace('.', '\r\n.')}\n`,
  );
  expect({ code, shown: stdout.includes(token) }).toEqual({ code: 0, shown: false });
  expect(await stored()).toEqual([{ kind: 'token', token: tokenId(token) }]);
  expect(await run('revoke token', 'opaque')).toMatchObject({ code: 2, stdout: '' });
});

test("a superuser's token is out of reach, by its text or by its id", async () => {
  const { run } = await guarded({
    events: [{ user: 'broker', reason: 'superuser', token: TOKEN }],
  });
  const failure = { code: 1, stderr: expect.stringContaining('`broker` is in `superUserRoles`') };
  expect(await run('revoke token', await tokens.mint('broker'))).toMatchObject(failure);
  expect(await run(`revoke token --id ${TOKEN}`)).toMatchObject(failure);
  expect(await run('revoke token --user bob', await tokens.mint('broker'))).toMatchObject(failure);
});

test('a token that a proxy hides is reached only with its user', async () => {
  const { run } = await guarded({
    report: { proxyHidesTokens: true },
    events: [{ token: TOKEN }, { user: 'loader', token: 'cd'.repeat(32) }],
  });
  expect((await run(`revoke token --id ${TOKEN}`)).code).toBe(1);
  expect((await run(`revoke token --id ${TOKEN} --user alice`)).code).toBe(0);

  const failure = (user) => ({ code: 1, stderr: expect.stringContaining(`its user, \`${user}\``) });
  expect(await run(`revoke token --id ${TOKEN} --user bob`)).toMatchObject(failure('alice'));
  expect(await run('revoke token --user lodaer', await tokens.mint('loader'))).toMatchObject(
    failure('loader'),
  );
  // Brokers may name users by another claim than `sub`.
  expect((await run('revoke token --user loader', await tokens.mint('7f3a'))).code).toBe(0);
});

test('a time in the future is refused, and a past one says how tokens without `iat` count', async () => {
  const { run, stored } = await guarded();
  const refused = await run('revoke user alice --issued-before 2999-01-01T00:00:00Z');
  expect(refused).toMatchObject({ code: 2, stderr: expect.stringContaining('in the future') });
  expect(await stored()).toEqual([]);
  expect((await run('revoke user alice --issued-before now')).stderr).toContain('without `iat`');
});

test('--all-services revokes in each, and points to a server role that is left', async () => {
  const { server, run } = await guarded();
  await server.admin.services.create({ name: 'staging' });
  await server.admin.members.set('user:leaver', { role: 'auditor' });

  const { stdout, stderr } = await run('revoke user leaver --all-services --json');

  expect(JSON.parse(stdout).map(({ service }) => service)).toEqual(['pulsar', 'staging']);
  expect(await server.admin.service('staging').revocations.list()).toHaveLength(1);
  expect(stderr).toContain('user:leaver is still an auditor');
});

onBothDatabases((newHome) => {
  test('a revocation fails where its user was seen to come in by a way that it cannot reach', async () => {
    const later = { time: Date.now() + 60_000, token: TOKEN };
    const events = [
      { user: 'mixed', otherCredential: true },
      { user: 'mixed', ...later },
      { user: 'plain', token: TOKEN },
      { user: 'before-the-upgrade' },
    ];
    const { run } = await guarded({ events, newHome });
    const exit = async (line) => (await run(`revoke user ${line}`)).code;

    expect(await run('revoke user mixed --issued-before now')).toMatchObject({
      code: 1,
      stderr: expect.stringContaining('such as by certificate'),
    });
    expect(await exit('mixed')).toBe(0);
    expect(await exit('plain --issued-before now')).toBe(0);
    expect(await exit('before-the-upgrade --issued-before now')).toBe(1);
  });
});

test('a running agent cannot be forgotten, so it keeps counting', async () => {
  const { run } = await guarded();
  expect((await run('agent forget broker-1')).stderr).toContain('is still running');
});

test('a token id that no recent event has gets a warning', async () => {
  const { run } = await guarded({ events: [{ token: TOKEN }] });
  expect((await run(`revoke token --id ${TOKEN}`)).stderr).toBe('');
  expect((await run(`revoke token --id ${'0'.repeat(64)}`)).stderr).toContain('no recent event');
});

test("so does a `--user` who is not the token's", async () => {
  const { run } = await guarded({ events: [{ token: TOKEN }, { user: 'bob' }] });
  expect((await run(`revoke token --id ${TOKEN} --user alice`)).stderr).toBe('');
  expect((await run(`revoke token --id ${TOKEN} --user bob`)).stderr).toContain(
    'know this token as `alice`, not as `bob`',
  );
  expect((await run('revoke list')).stdout).toContain(`token ${TOKEN} of bob`);
});
