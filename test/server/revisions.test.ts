import { beforeAll, describe, expect, test } from 'vitest';
import { onBothDatabases } from '../store/databases.ts';
import { allow, deny, serve } from './fixture.ts';

const names = async (service) => (await service.export()).set.policies.map(({ name }) => name);
const conflict = (message) => ({ status: 409, message: expect.stringContaining(message) });

onBothDatabases((newHome) => {
  let server: Awaited<ReturnType<typeof serve>>;
  beforeAll(async () => {
    server = await serve(await newHome());
  });

  test('a fresh server has one service, in mode enforce', async () => {
    expect(await server.admin.service().get()).toMatchObject({ revision: 0, mode: 'enforce' });
  });

  describe('apply', () => {
    test('makes one revision of what the plan shows, and none when nothing differs', async () => {
      const service = await server.newService();
      const set = { groups: { staff: ['alice'] }, policies: [allow('a'), deny('b')] };
      expect((await service.plan({ source: 'one', set })).changes).toHaveLength(3);
      expect(await names(service)).toEqual([]);

      const applied = await service.apply({ source: 'one', set, message: 'first' });
      expect(applied).toEqual({ revision: 1, added: 3, changed: 0, removed: 0 });
      expect(await service.apply({ source: 'one', set })).toMatchObject({ revision: 1, added: 0 });
      expect(await service.history()).toMatchObject([
        { revision: 1, author: 'token:admin', action: 'apply', source: 'one', message: 'first' },
      ]);
      expect((await service.export()).set).toEqual({ ...set, roles: {} });
    });

    test('removes only what the same source applied', async () => {
      const service = await server.newService();
      await service.apply({ source: 'one', set: { policies: [allow('a'), allow('b')] } });
      await service.apply({ source: 'two', set: { policies: [allow('c')] } });
      await service.policies.create(allow('by-hand'));
      await service.apply({ source: 'one', set: { policies: [allow('a')] } });
      expect(await names(service)).toEqual(['a', 'by-hand', 'c']);
      expect((await service.export({ source: 'two' })).set.policies).toEqual([allow('c')]);
    });

    test("changes another source's policy only when told to take it over", async () => {
      const service = await server.newService();
      await service.apply({ source: 'one', set: { policies: [allow('a')] } });
      expect(await service.plan({ source: 'two', set: { policies: [allow('a')] } })).toMatchObject({
        changes: [{ after: { sources: ['one', 'two'] } }],
        shared: [{ name: 'a', source: 'one' }],
      });
      const other = { source: 'two', set: { policies: [allow('a', 'hr')] } };
      await expect(service.apply(other)).rejects.toMatchObject(conflict('source `one`'));
      await service.apply({ ...other, takeOver: true });
      await service.apply({ source: 'one', set: {} });
      expect(await service.policies.get('a')).toMatchObject({ source: 'two' });
    });

    test('changes nothing if any part is wrong, and says where', async () => {
      const service = await server.newService();
      const apply = (policy) => service.apply({ set: { policies: [allow('sound'), policy] } });
      await expect(apply(allow('x', 'hr', { allow: ['prodce'] }))).rejects.toMatchObject({
        status: 400,
        problems: [{ path: ['set', 'policies', 1, 'allow', 0], hint: 'did you mean `produce`?' }],
      });
      await expect(apply(allow('x', 'hr', { subjects: ['group:no'] }))).rejects.toThrow(
        'group `no`',
      );
      await expect(apply(allow('sound', 'hr'))).rejects.toThrow('a second policy');
      expect((await service.get()).revision).toBe(0);
    });

    test("keeps a group that another source's policy still uses", async () => {
      const service = await server.newService();
      await service.apply({ source: 'people', set: { groups: { staff: ['alice'] } } });
      await service.policies.create(deny('d', 'hr', { except: { subjects: ['group:staff'] } }));
      const drop = () => service.apply({ source: 'people', set: {} });
      await expect(drop()).rejects.toMatchObject(conflict('still used by policy `d`'));
      await service.policies.delete('d');
      expect(await drop()).toMatchObject({ removed: 1 });
    });

    test('lets one of several plans for one policy through, and all unconditional writes', async () => {
      const service = await server.newService();
      const together = (more) =>
        Promise.allSettled(
          [...'abcdefghijkl'].map((it) =>
            service.apply({ set: { policies: [allow('same', it)] }, ...more }),
          ),
        );
      const statuses = (await together({ baseRevision: 0 })).map((it) => it.reason?.status ?? 200);
      expect(statuses.sort()).toEqual([200, ...Array(11).fill(409)]);
      await together({});
      expect(await service.get()).toMatchObject({ policies: 1 });
      expect((await service.get()).revision).toBeGreaterThan(11);
    });
  });

  describe('one policy', () => {
    test('is not overwritten by an edit of an older version', async () => {
      const service = await server.newService();
      const { revision } = await service.policies.create(allow('a'));
      await expect(service.policies.create(allow('a'))).rejects.toMatchObject(conflict('is taken'));
      await service.policies.create(allow('unrelated'));
      await service.policies.update('a', { policy: allow('a', 'hr'), revision });
      const stale = service.policies.update('a', { policy: allow('a', 'it'), revision });
      await expect(stale).rejects.toMatchObject(conflict('has since changed'));
      await expect(service.policies.delete('a', { revision })).rejects.toMatchObject({
        status: 409,
      });
      expect((await service.policies.get('a')).value.resources).toEqual(['hr']);
    });

    test.each(['a/b?c#d %2F', 'constructor', "x'); drop table items; --", 'ünï <b>'])(
      'may be renamed to %s',
      async (name) => {
        const service = await server.newService();
        const { revision } = await service.policies.create(allow('a'));
        await service.policies.update('a', { policy: allow(name), revision });
        expect(await names(service)).toEqual([name]);
        expect((await service.policies.get(name)).value).toEqual(allow(name));
      },
    );

    test('is found by its words, a page at a time', async () => {
      const service = await server.newService();
      const labelled = allow('c', 'hr', { labels: { team: 'People' } });
      await service.apply({ set: { policies: [labelled, allow('b'), deny('a')] } });
      const found = async (query) =>
        (await service.policies.search(query)).items.map((it) => it.name);
      expect(await found({ search: 'SALES alice' })).toEqual(['b']);
      expect(await found({ search: 'team=people' })).toEqual(['c']);
      expect(await found({ effect: 'deny' })).toEqual(['a']);
      expect(await service.policies.search({ offset: 1, limit: 1 })).toMatchObject({
        total: 3,
        items: [{ name: 'b' }],
      });
    });
  });

  test('members of a group can be added by many at once, and none is lost', async () => {
    const { groups, roles } = await server.newService();
    await groups.put('staff', { members: ['alice'] });
    await Promise.all([...'bcde'].map((user) => groups.amend('staff', { add: [user] })));
    await groups.amend('staff', { remove: ['alice'] });
    expect((await groups.get('staff')).value.sort()).toEqual([...'bcde']);
    await expect(groups.amend('staff', { remove: ['typo'] })).rejects.toThrow('does not list');
    await expect(groups.put('staff', { members: [], revision: 1 })).rejects.toMatchObject({
      status: 409,
    });

    await expect(roles.put('r', { members: ['group:nobody'] })).rejects.toThrow('undefined group');
    await roles.put('r', { members: ['group:staff'] });
    await expect(groups.delete('staff')).rejects.toMatchObject(conflict('role `r`'));
  });

  test('every earlier revision can be exported, explained and brought back', async () => {
    const service = await server.newService();
    const sets = [
      [allow('a')],
      [allow('a', 'hr'), allow('b', 'it')],
      [deny('c')],
      [allow('a', 'x')],
    ];
    for (const policies of sets) await service.apply({ source: 'one', set: { policies } });
    for (const [index, policies] of sets.entries()) {
      expect((await service.export({ revision: index + 1 })).set.policies).toEqual(policies);
    }
    await expect(service.export({ revision: 5 })).rejects.toMatchObject({ status: 404 });
    expect((await service.history({ name: 'b' })).map((it) => it.revision)).toEqual([3, 2]);
    expect((await service.revision(2)).changes).toMatchObject([
      { name: 'a', before: { value: allow('a') }, after: { value: allow('a', 'hr') } },
      { name: 'b', before: null },
    ]);

    const question = { user: 'alice', access: 'produce', resource: 'sales/orders/eu' } as const;
    expect(await service.check({ question })).toMatchObject({ allowed: false, revision: 4 });
    expect(await service.check({ question, revision: 1 })).toMatchObject({ policy: 'a' });
    expect(await service.rollback({ to: 1 })).toMatchObject({ revision: 5, changed: 1 });
    expect(await service.check({ question })).toMatchObject({ allowed: true });
  });

  test('a rollback leaves revocations and modes as they are', async () => {
    const service = await server.newService();
    await service.setMode({ mode: 'off', confirm: true });
    const { revision: to } = await service.policies.create(allow('a'));
    await service.setMode({ mode: 'enforce' });
    const { id } = await service.revocations.create({ kind: 'user', user: 'alice' });
    await service.policies.delete('a');
    await service.rollback({ to });

    const question = { user: 'alice', access: 'produce', resource: 'sales/orders/eu' } as const;
    expect(await service.check({ question })).toMatchObject({ allowed: false, code: 'revoked' });
    await service.revocations.undo(id);
    expect(await service.check({ question })).toMatchObject({ allowed: true, code: 'allowed' });
  });

  test('leaving enforce takes a confirmation, and is recorded and shown', async () => {
    const service = await server.newService();
    const unconfirmed = { status: 428 };
    await expect(service.setMode({ mode: 'off' })).rejects.toMatchObject(unconfirmed);
    await expect(service.setMode({ mode: 'shadow', tenant: 'hr' })).rejects.toMatchObject(
      unconfirmed,
    );
    await service.setMode({ mode: 'shadow', confirm: true });
    await service.setMode({ mode: 'enforce', tenant: '__proto__' });
    const inherit = service.setMode({ mode: 'inherit', tenant: '__proto__' });
    await expect(inherit).rejects.toMatchObject(unconfirmed);

    const { mode, tenantModes } = await service.get();
    expect([mode, Object.entries(tenantModes)]).toEqual(['shadow', [['__proto__', 'enforce']]]);
    const [, entry] = await server.admin.journal({ service: service.name });
    expect(entry).toMatchObject({
      actor: 'token:admin',
      detail: expect.stringContaining('shadow'),
    });
    const metrics = await (await fetch(`${server.url}/metrics`)).text();
    expect(metrics).toContain(`beamgate_server_mode{service="${service.name}",mode="shadow"} 1`);
  });

  test('a service can be deleted only once no broker depends on it', async () => {
    const service = await server.newService();
    await service.policies.create(allow('a'));
    const { id } = await service.agentTokens.create('brokers');
    await expect(service.delete()).rejects.toMatchObject(conflict('agent tokens'));
    await service.agentTokens.revoke(id);
    await service.delete();
    await server.admin.services.create({ name: service.name });
    expect(await names(service)).toEqual([]);
  });
});
