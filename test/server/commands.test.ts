import { existsSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { sqliteHome } from '../store/databases.ts';
import { allow, beamgate, enrol, event, serve, startCommand, workplace } from './fixture.ts';
import { verifySnapshot } from './snapshots.ts';

const home = await sqliteHome();
const server = await serve(home);

test('apply shows its plan, asks first, and keeps two teams apart', async () => {
  const { service, run, write } = await workplace(server);
  write('sales/policies.json', { policies: [allow('a')] });
  write('hr/policies.json', { policies: [allow('b', 'hr')] });
  const unasked = await run('apply -f sales/policies.json');
  expect(unasked).toMatchObject({ code: 2, stdout: expect.stringContaining('+ policy a') });
  expect((await service.get()).revision).toBe(0);

  await run('apply -f sales/policies.json --yes');
  await run('apply -f hr/policies.json --yes');
  write('sales/policies.json', { policies: [allow('a', 'sales/returns')] });
  expect((await run('apply -f sales/policies.json --yes')).stdout).toContain(
    '~ policy a\n    - resources: [sales/orders]\n    + resources: [sales/returns]\n',
  );
  expect((await run('rollback 2 --yes')).stdout).toContain('Revision 4: 0 added, 1 changed');
  expect((await run('history')).stdout).toMatch(/^2 .* token:admin +apply +hr\/policies.json/m);

  const { stdout: exported } = await run('export');
  expect(exported).toContain('resources: [hr]');
  expect((await run('apply -f - --source all', exported)).stdout).toContain('Nothing changed');
});

test('plan --format markdown says it all in one comment, where names stay text', async () => {
  const { service, run, write } = await workplace(server);
  await service.apply({ source: 'sales', set: { policies: [allow('shop')] } });
  await service.setMode({ mode: 'shadow', tenant: 'hr', confirm: true });
  const subjects = ['user:```@everyone<img>'];
  write('p.json', { source: 'sales', policies: [allow('shop', 'sales/orders', { subjects })] });
  const { code, stdout } = await run('plan -f p.json --format markdown --fail-on gain');
  expect(code).toBe(1);
  expect(stdout).toMatch(/^### Beamgate plan: 1 change\n\n\*\*This change fails on `gain`/);
  expect(stdout).toContain("warning: mode `shadow`: Pulsar's own grants decide in hr");
  expect(stdout).toContain('Losses:\n  user:alice: produce on sales/orders');
  expect(stdout).toContain('\n-     subjects: [user:alice]\n');
  expect(stdout.replace(/^(`{3,})\w+\n.*?\n\1$/gms, '')).not.toContain('everyone');

  write('p.json', { source: false, policies: [allow('other')] });
  expect((await run('plan -f p.json --format markdown')).stdout).toMatch(
    /#### Warnings\n\n```text\nnote: the files have no source/,
  );

  const policies = Array.from({ length: 200 }, (_, n) => allow(`${n}-${'x'.repeat(200)}`, `t${n}`));
  write('p.json', { source: 'sales', policies });
  const long = (await run('plan -f p.json --format markdown')).stdout;
  expect(long.length).toBeLessThan(65_536);
  expect(long).toMatch(/^```\n\n\*\*Not shown: \d+ more lines/m);
});

test('audit --format ocsf gives access events and administrative changes their classes', async () => {
  const { service, run } = await workplace(server);
  const denied = { allowed: false, reason: 'denied', policy: 'closed', address: '10.1.2.3' };
  await (await enrol(server.url, service)).send([event(1, denied)]);
  expect(JSON.parse((await run('audit --format ocsf')).stdout)).toMatchObject({
    type_uid: 600399,
    action: 'Denied',
    actor: { user: { name: 'alice' } },
    api: { operation: 'topic.PRODUCE' },
    resources: [{ name: 'persistent://sales/orders/eu' }],
    src_endpoint: { ip: '10.1.2.3' },
    policy: { name: 'closed', is_applied: true },
    metadata: { tenant_uid: 'sales' },
  });
  expect(JSON.parse((await run('audit --admin --limit 1 --format ocsf')).stdout)).toMatchObject({
    type_uid: 300401,
    actor: { user: { name: 'token:admin' } },
    entity: { type: 'agent-token' },
  });
});

test('with nobody reading, apply still applies, and audit --follow ends', async () => {
  const { service, cwd, env, write } = await workplace(server);
  write('policies.json', { policies: [allow('one')] });
  const apply = startCommand(['apply', '-f', 'policies.json', '--yes'], { cwd, env });
  expect(await apply.walkAway()).toBe(0);
  expect((await service.export()).set.policies).toEqual([allow('one')]);

  await (await enrol(server.url, service)).send([event(1)]);
  writeFileSync(join(cwd, 'cursor'), '0');
  const follow = startCommand(['audit', '--cursor-file', 'cursor', '--json'], { cwd, env });
  expect(await follow.walkAway()).toBe(0);
  expect(readFileSync(join(cwd, 'cursor'), 'utf8')).toBe('0');
});

test('--wait names an agent that lacks the change, and exits with 1', async () => {
  const { service, run } = await workplace(server);
  await (await enrol(server.url, service)).sync({ waitMs: 60_000 });
  expect(await run('revoke user broker --wait --timeout 0s')).toEqual({
    code: 1,
    stdout: expect.stringContaining('Not applied in time by: broker-1'),
    stderr: expect.stringContaining('`broker` is in `superUserRoles`'),
  });
});

test('leaving enforce is confirmed, and then shows with the status', async () => {
  const { service, run } = await workplace(server);
  expect(await run('service mode off')).toMatchObject({ code: 2 });
  expect((await service.get()).mode).toBe('enforce');
  await run('service mode off --yes');
  expect((await run('agent list')).stderr).toContain('is in mode `off`');
});

test('audit shows reasons, counts and losses, and no text can forge a line', async () => {
  const { service, run } = await workplace(server);
  const denied = {
    allowed: false,
    reason: 'denied',
    policy: 'closed',
    user: 'eve\n\x1b[2J',
    count: 7,
  };
  const lost = { seq: 3, kind: 'lost', time: Date.now(), count: 4, allowed: false, reason: 'lost' };
  await (await enrol(server.url, service)).send([event(1), event(2, denied), lost]);
  const { stdout, stderr } = await run('audit --outcome refused --since 1h');
  expect(stdout.trim().split('\n')).toEqual([
    expect.stringMatching(/^TIME/),
    expect.stringMatching(/refused +7 +eve\\u000a\\u001b.*policy `closed` denies it$/),
  ]);
  expect(stderr).toContain('4 events lost');
  expect(JSON.parse((await run('audit --user alice --json')).stdout)).toMatchObject([
    { allowed: true },
  ]);
  expect((await run('audit --admin --format csv')).stdout).toContain('"agent-token.create"');
});

test('audit streams JSON lines, and goes on from its cursor after a restart', async () => {
  const { service, cwd, env } = await workplace(server);
  const agent = await enrol(server.url, service);
  const cursor = () => existsSync(join(cwd, 'cursor')) && readFileSync(join(cwd, 'cursor'), 'utf8');
  const follow = () =>
    startCommand('audit --format jsonl --cursor-file cursor'.split(' '), { env, cwd });

  const first = follow();
  await expect.poll(cursor).toBeTruthy();
  const start = cursor();
  await agent.send([event(1, { user: 'while running' })]);
  expect(JSON.parse(await first.nextLine())).toMatchObject({ user: 'while running' });
  await expect.poll(cursor).not.toBe(start);
  await first.stop('SIGKILL');

  await agent.send([event(2, { user: 'while stopped' })]);
  expect(JSON.parse(await follow().nextLine())).toMatchObject({ user: 'while stopped' });
});

test('groups, tokens, snapshots and backups are managed from the command line', async () => {
  const { service, run, cwd } = await workplace(server);
  await run('group create staff alice bob');
  await run('group remove staff bob');
  expect((await service.groups.get('staff')).value).toEqual(['alice']);

  const token = (await run('agent token create brokers')).stdout.trim();
  await run('snapshot export --out pulsar.snapshot');
  const exported = readFileSync(join(cwd, 'pulsar.snapshot'), 'utf8').trim();
  expect(await verifySnapshot(exported, token)).toMatchObject({ revision: 2 });

  await run('backup --out backup');
  expect(statSync(join(cwd, 'backup')).mode & 0o777).toBe(0o600);
  expect((await run('restore backup --data copy')).stdout).toContain(
    `${service.name} at revision 2`,
  );
});

test('failures have their exit codes, and never show a secret', async () => {
  const { env } = await workplace(server);
  const stopped = await serve(await sqliteHome());
  await stopped.close();
  const cases = [
    ['history', { BEAMGATE_URL: stopped.url }, 3, 'cannot reach'],
    ['history', { BEAMGATE_TOKEN: 'bgt_hunter2' }, 2, 'unknown, revoked or expired'],
    [`serve --data ${home.data} --port 0`, {}, 2, 'another server is using'],
    ['serve --database postgres://a:hunter2@127.0.0.1/b', {}, 2, 'PGPASSWORD'],
  ] as const;
  for (const [line, more, code, words] of cases) {
    const result = await beamgate(line.split(' '), { env: { ...env, ...more } });
    expect(result).toMatchObject({ code, stderr: expect.stringContaining(words) });
    expect(result.stderr).not.toContain('hunter2');
  }
  expect(statSync(join(home.data, 'admin.token')).mode & 0o777).toBe(0o600);
});

test('a token from a pipe is read once, and serves the whole command', async () => {
  const { run, write, names } = await workplace(server);
  const piped = (line) => run(`${line} --api-token-file -`, server.token);
  write('policies.json', { source: 'team', policies: [allow('one')] });
  expect(await piped('apply -f policies.json --yes')).toMatchObject({ code: 0 });
  expect(await names()).toEqual(['one']);
  expect(await piped('source remove team --yes')).toMatchObject({ code: 0 });
  expect(await names()).toEqual([]);
});
