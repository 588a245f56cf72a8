// Many teams apply their files to one service.
import { readFileSync, renameSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { beforeAll, expect, test } from 'vitest';
import { onBothDatabases, sqliteHome } from '../store/databases.ts';
import { allow, deny, enrol, event, serve, workplace } from './fixture.ts';

const server = await serve(await sqliteHome());
const conflict = (words) => ({ status: 409, message: expect.stringContaining(words) });

test('a new first file, or a renamed one, cannot leave a removed policy in force', async () => {
  const { cwd, run, names, write } = await workplace(server);
  write('policies/b.yaml', { policies: [allow('staff'), allow('contractor')] });
  expect((await run('apply -y -f policies/b.yaml')).code).toBe(0);

  write('policies/a.yaml', { policies: [allow('new')] });
  write('policies/b.yaml', { policies: [allow('staff')] });
  const refused = { code: 2, stderr: expect.stringContaining('`source: policies/b.yaml`') };
  expect(await run('apply -y -f policies/a.yaml policies/b.yaml')).toMatchObject(refused);
  renameSync(join(cwd, 'policies/b.yaml'), join(cwd, 'policies/c.yaml'));
  expect(await run('apply -y -f policies/c.yaml')).toMatchObject(refused);
  expect(await names()).toEqual(['contractor', 'staff']);

  write('policies/b.yaml', { source: 'team', policies: [allow('staff')] });
  rmSync(join(cwd, 'policies/c.yaml'));
  expect((await run('apply -y -f policies')).stderr).toContain(
    'source rename policies/b.yaml team',
  );
  write('policies/b.yaml', { source: 'policies/b.yaml', policies: [allow('staff')] });
  expect((await run('apply -y -f policies')).code).toBe(0);
  expect(await names()).toEqual(['new', 'staff']);
});

test("a team whose file has the same name does not remove another's policies", async () => {
  const { run, names, write } = await workplace(server);
  write('a/prod/policies.yaml', { policies: [deny('a')] });
  write('b/prod/policies.yaml', { policies: [allow('b')] });
  await run('apply -y -f a/prod/policies.yaml');
  expect((await run('apply -y -f b/prod/policies.yaml')).code).toBe(2);
  expect((await run('apply -y -f b/prod/policies.yaml --source b')).code).toBe(0);
  expect(await names()).toEqual(['a', 'b']);
});

test('a source that drops a shared policy is told that it stays', async () => {
  const { service, run, names, write } = await workplace(server);
  for (const source of ['one', 'two'])
    await service.apply({ source, set: { policies: [deny('closed')] } });
  write('one.yaml', 'source: one\npolicies: []\n');
  expect((await run('apply -y --json -f one.yaml')).stderr).toContain(
    'stays in force, since source `two`',
  );
  expect(await names()).toEqual(['closed']);
});

test('a folder is read to any depth, without its tests and hidden files', async () => {
  const { run, names, write } = await workplace(server);
  write('p/a.yaml', { source: 'team', policies: [allow('a')] });
  write('p/deep/er/b.JSON', { policies: [deny('b')] });
  for (const other of ['p/a.test.yaml', 'p/.git/c.yaml', 'p/README.md'])
    write(other, 'not: policies');
  expect((await run('apply -y -f p ./p/a.yaml')).code).toBe(0);
  expect(await names()).toEqual(['a', 'b']);

  write('p/c.yaml', { source: 'other', policies: [] });
  expect((await run('apply -y -f p')).stderr).toContain('several sources: `team`, `other`');
  write('empty/notes.txt', '');
  expect((await run('apply -y -f empty --source team')).stderr).toContain('no policy file in');
  expect(await names()).toEqual(['a', 'b']);
});

test.each([
  'source: one\npolicies:\n',
  'source: one\ngroups:\n',
  'source: one\n',
  'source:\npolicies: []',
])('the cut-off file %j removes nothing', async (text) => {
  const { service, run, names, write } = await workplace(server);
  await service.apply({ source: 'one', set: { policies: [deny('closed')] } });
  write('one.yaml', text);
  expect(await run('apply -y -f one.yaml')).toMatchObject({
    code: 2,
    stderr: expect.stringMatching(/^one.yaml:\d/),
  });
  expect(await names()).toEqual(['closed']);
});

test.each(['', ' --json', ' --source one'])(
  'applying `export%s` changes nothing',
  async (flags) => {
    const { service, run } = await workplace(server);
    await service.apply({
      source: 'one',
      set: { groups: { staff: [] }, policies: [allow('a'), deny('both')] },
    });
    await service.apply({ source: 'two', set: { policies: [allow('b'), deny('both')] } });
    await service.policies.create(allow('by-hand'));
    await run(`export --out all.yaml${flags}`);
    expect(await run('apply -y -f all.yaml')).toMatchObject({ code: 0 });
    expect((await service.get()).revision).toBe(3);
  },
);

test('applying one suggestion does not remove the one before', async () => {
  const { service, cwd, run, names } = await workplace(server);
  const agent = await enrol(server.url, service);
  for (const [at, user] of ['ann', 'bob'].entries()) {
    await agent.send([event(at + 1, { user })]);
    await run('suggest --missing --out missing.yaml');
    expect(readFileSync(join(cwd, 'missing.yaml'), 'utf8')).toMatch(/^source: suggested-/);
    expect((await run('apply -y -f missing.yaml')).code).toBe(0);
  }
  expect(await names()).toHaveLength(2);
});

test('sources are listed with their last apply, renamed and removed', async () => {
  const { service, run, names } = await workplace(server);
  const set = { groups: { staff: [] }, policies: [allow('a')] };
  await service.apply({ source: 'p/one.yaml', set });
  await service.apply({ source: 'two', set: { policies: [allow('b')] } });
  await service.apply({ source: 'p/one.yaml', set });

  expect((await run('source rename p/one.yaml two')).code).toBe(1);
  await run('source rename p/one.yaml one');
  expect((await service.sources.list())[0]).toMatchObject({
    name: 'one',
    lastApply: { revision: 2 },
  });
  expect((await run('source list')).stdout).toMatch(/one +1 +1 +0 +20.*token:admin/);
  expect((await run('source show one')).stdout).toBe('group staff\npolicy a\n');

  await run('source remove one --keep-items');
  await run('source remove two --yes');
  expect([await names(), await service.sources.list()]).toEqual([['a'], []]);
  expect((await run('source remove two --yes')).code).toBe(2);
  expect((await run('export --source two')).code).toBe(2);
});

test('a rollback names the revisions that it undoes, and `undo` leaves them', async () => {
  const { service, run, names } = await workplace(server);
  const tara = await server.clientAs('owner', { tenants: ['sales'], name: 'tara' });
  await service.policies.create(allow('first'));
  await service.revocations.create({ kind: 'user', user: 'eve' });
  await tara.service(service.name).policies.create(allow('second'));

  expect((await run('rollback 0')).stdout).toMatch(
    /undoes 2 later revisions:\n +3: .* by token:tara.*\n +1: /,
  );
  await run('undo 1 --yes');
  expect(await names()).toEqual(['second']);
  await run('rollback 1 --policy first --yes');
  expect(await names()).toEqual(['first', 'second']);
});

test('a group that is in use cannot be deleted, and all its uses are named', async () => {
  const { service, run } = await workplace(server);
  const policies = [
    allow('a', 'hr', { subjects: ['group:staff'] }),
    deny('b', 'hr', { except: { subjects: ['group:staff'] } }),
    allow('c', 'hr', { subjects: ['group:staff-eu'] }),
  ];
  const groups = { staff: [], 'staff-eu': [] };
  await service.apply({ set: { groups, roles: { r: ['group:staff'] }, policies } });
  expect((await run('group delete staff')).stderr).toContain(
    'used by role `r`, policy `a`, policy `b`\n',
  );
  expect((await run('group uses staff')).stdout).toBe('role r\npolicy a\npolicy b\n');
});

test('a name that another tenant has is reported as taken, with a free one', async () => {
  const { service } = await workplace(server);
  await service.apply({ source: 'hr', set: { policies: [allow('readers', 'hr')] } });
  const mine = (await server.clientAs('owner', { tenants: ['sales'] })).service(service.name);
  const taken = { ...conflict('name `readers` is taken'), hint: '`sales-readers` is free' };
  const set = { policies: [allow('readers')] };
  await expect(mine.policies.create(allow('readers'))).rejects.toMatchObject(taken);
  await expect(mine.plan({ set, defaultSource: 'a/b.yaml' })).rejects.toMatchObject(taken);
  await expect(mine.apply({ set, source: 'sales' })).rejects.toMatchObject(taken);
});

test('renaming a policy that somebody has just deleted is a conflict', async () => {
  const { service, names } = await workplace(server);
  const { revision } = await service.policies.create(allow('a'));
  await service.policies.delete('a');
  const rename = service.policies.update('a', { policy: allow('b'), revision });
  await expect(rename).rejects.toMatchObject(conflict('has been deleted'));
  expect(await names()).toEqual([]);
});

test('a change is judged as it would be committed, not as it was planned', async () => {
  const { service } = await workplace(server);
  await service.apply({ source: 'platform', set: { groups: { staff: [] } } });
  const change = service.change({
    source: 'sales',
    set: { policies: [allow('a', 'sales', { subjects: ['group:staff'] })] },
  });
  const { revision: baseRevision } = await change.plan();
  expect((await change.impact()).gains).toEqual([]);

  await service.groups.amend('staff', { add: ['eve'] });

  await expect(change.commit({ baseRevision, failOn: ['gain'] })).rejects.toMatchObject(
    conflict('fails on gain'),
  );
  await expect(change.commit({ baseRevision, confirmed: true })).rejects.toMatchObject(
    conflict('affects others'),
  );
  expect(await change.commit({ baseRevision })).toMatchObject({ added: 1 });
});

test('twenty pipelines run `apply --yes` at once', async () => {
  const { run, names, write } = await workplace(server);
  const teams = Array.from({ length: 20 }, (_, at) => `t${at}`);
  for (const team of teams) write(`${team}.yaml`, { source: team, policies: [allow(team, team)] });
  const results = await Promise.all(teams.map((team) => run(`apply --yes -f ${team}.yaml`)));
  expect(results.filter(({ code }) => code !== 0)).toEqual([]);
  expect(await names()).toHaveLength(20);
});

onBothDatabases((newHome) => {
  let own: typeof server;
  beforeAll(async () => {
    own = await serve(await newHome());
  });

  test.each([{}, { failOn: ['loss'] }, { confirmed: true }])(
    'fifty applies at once all land, with %j',
    async (conditions) => {
      const service = await own.newService();
      const applies = Array.from({ length: 50 }, (_, at) => {
        const policies = [allow(`t${at}`, `t${at}`, { subjects: ['everyone', `user:u${at}`] })];
        const set = { groups: { shared: ['ann'] }, policies };
        return service.apply({ source: `t${at}`, set, baseRevision: 0, ...conditions });
      });
      await Promise.all(applies);
      expect(await service.get()).toMatchObject({ revision: 50, policies: 50 });
      expect((await service.groups.get('shared')).sources).toHaveLength(50);
    },
  );
});
