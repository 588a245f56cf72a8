import { beforeAll, describe, expect, onTestFinished, test, vi } from 'vitest';
import { onBothDatabases, sqliteHome } from '../store/databases.ts';
import { browserAt } from './browser.ts';
import { allow, beamgate, deny, serve, workplace } from './fixture.ts';
import { startPeople } from './people.ts';

const HOUR = 3_600_000;
const DAY = 24 * HOUR;
const TOPIC = 'sales/orders/placed';
const WANTED = { allow: ['consume'], resources: [TOPIC], durationMs: 2 * HOUR, reason: 'Ticket 7' };
const RULES = { requesters: ['token-group:staff'], longestMs: DAY };

const people = await startPeople();

async function start(home) {
  const server = await serve({ ...home, oidc: people.oidc });
  await server.admin.members.set('token-group:leads', { role: 'owner', tenants: ['sales'] });
  await server.admin.members.set('user:hal', { role: 'owner', tenants: ['hr'] });
  const clients = {
    dev: await people.signIn(server.url, 'dev', 'staff'),
    peer: await people.signIn(server.url, 'peer', 'staff'),
    sam: await people.signIn(server.url, 'sam', 'staff', 'leads'),
    sue: await people.signIn(server.url, 'sue', 'leads'),
    hal: await people.signIn(server.url, 'hal'),
  };
  /** A service that takes requests, and each person's client of it. */
  async function newService(policies = []) {
    const admin = await server.newService();
    await admin.requests.rules.set(RULES);
    if (policies.length > 0) await admin.apply({ set: { policies } });
    const each = Object.entries(clients).map(([name, it]) => [name, it.service(admin.name)]);
    return { admin, ...Object.fromEntries(each) };
  }
  return { ...server, clients, newService };
}

const approve = async ({ requests }, id, narrowing?) =>
  requests.approve(id, await requests.preview(id, narrowing));

const may = async (service, more = {}) => {
  const question = { user: 'dev', access: 'consume', resource: TOPIC, subscription: 's', ...more };
  return (await service.check({ question })).allowed;
};

onBothDatabases((newHome) => {
  let server: Awaited<ReturnType<typeof start>>;
  beforeAll(async () => {
    server = await start(await newHome());
  });

  test('an approval is one revision, and at its end the policy leaves the lists and stays in history', async () => {
    const { admin, dev, sam } = await server.newService();
    const { id } = await dev.requests.create(WANTED);
    const preview = await sam.requests.preview(id);
    expect(preview).toMatchObject({
      impact: { gains: [{ subjects: ['user:dev'], resource: TOPIC }], losses: [] },
      obstacles: [],
      useless: false,
    });
    const terms = { ...preview.terms, validUntil: new Date(Date.now() + 10_000).toISOString() };
    await sam.requests.approve(id, { ...preview, terms }, 'Be quick');

    await expect.poll(async () => (await dev.requests.get(id)).status).toBe('ended');
    expect(await dev.requests.get(id)).toMatchObject({
      answer: { by: 'user:sam', note: 'Be quick' },
      granted: { revision: 1, policy: `request-${id}` },
      end: { by: 'server' },
    });
    expect((await admin.policies.search()).total).toBe(0);
    expect((await sam.revision(1)).changes).toMatchObject([
      { after: { temporary: { request: id, grantedBy: 'user:sam' } } },
    ]);
    expect(await server.admin.journal({ target: id })).toMatchObject([
      { action: 'policy.expire', actor: 'server' },
      { action: 'request.approve', actor: 'user:sam' },
      { action: 'request.create', actor: 'user:dev' },
    ]);
  });

  test('of several answers at once, one stands', async () => {
    const { admin, dev, sam, sue } = await server.newService();
    const { id } = await dev.requests.create(WANTED);
    const preview = await sam.requests.preview(id);
    const answers = await Promise.allSettled(
      [sam, sue, admin].map((it) => it.requests.approve(id, preview)),
    );
    const refusals = answers.flatMap((it) => it.reason?.message ?? []);
    expect(refusals).toEqual(Array(2).fill(expect.stringContaining('was already approved by')));
    expect(await admin.history()).toHaveLength(1);

    const second = await dev.requests.create(WANTED);
    const seen = await sam.requests.preview(second.id);
    const race = await Promise.allSettled([
      sam.requests.approve(second.id, seen),
      sue.requests.deny(second.id),
    ]);
    expect(race.map((it) => it.status).sort()).toEqual(['fulfilled', 'rejected']);
    const isApproved = (await dev.requests.get(second.id)).status === 'approved';
    expect((await admin.policies.search()).total).toBe(isApproved ? 2 : 1);
  });

  test('a person has ten open requests at most, and one that nobody answers expires', async () => {
    const { dev, peer, admin } = await server.newService();
    const made = await Promise.allSettled(
      Array.from({ length: 14 }, () => dev.requests.create(WANTED)),
    );
    expect(made.flatMap((it) => it.reason?.status ?? [])).toEqual([429, 429, 429, 429]);
    const { id, expiresAt } = await peer.requests.create(WANTED);
    const preview = await admin.requests.preview(id);

    onTestFinished(() => void vi.useRealTimers());
    vi.setSystemTime(expiresAt);
    await vi.waitUntil(
      async () => (await admin.requests.list({ status: 'expired' })).total === 11,
      30_000,
    );
    vi.useRealTimers();
    await expect(admin.requests.approve(id, preview)).rejects.toThrow('has expired');
    expect(await dev.requests.create(WANTED)).toMatchObject({ status: 'open' });
  });
});

describe('requests', () => {
  let server: Awaited<ReturnType<typeof start>>;
  beforeAll(async () => {
    server = await start(await sqliteHome());
  });

  test('are off until an administrator says who may ask, and for how long', async () => {
    const { dev, sam, hal } = server.clients;
    const { requests } = server.admin.service();
    const eve = await people.signIn(server.url, 'eve', 'guests');
    people.issuer.redirectUris.push(`${server.url}/api/v1/session/callback`);
    people.issuer.people.set('dev', { groups: ['staff'] });
    const browser = browserAt(server.url);
    await expect(dev.service().requests.create(WANTED)).rejects.toThrow('has no server role');
    await expect(sam.service().requests.create(WANTED)).rejects.toThrow('may not ask');
    expect(await browser.signIn('dev')).toContain('no-role');

    await requests.rules.set(RULES);
    await browser.signIn('dev');
    expect((await browser.session.get()).caller).toEqual({ name: 'user:dev', role: 'requester' });
    expect(await dev.requestable()).toEqual([{ service: 'pulsar', longestMs: DAY }]);
    expect(await browser.service().requests.create(WANTED)).toMatchObject({ user: 'dev' });
    await expect(
      dev.service().requests.create({ ...WANTED, durationMs: DAY + 1000 }),
    ).rejects.toThrow('1 day at most');
    await expect(eve.service().requests.create(WANTED)).rejects.toThrow('has no server role');
    await expect(hal.service().requests.create(WANTED)).rejects.toThrow('may not ask');

    await requests.rules.delete();
    expect((await browser.session.get()).caller).toBeNull();
  });

  test('are seen by their requester and by those in charge, and by nobody else', async () => {
    const { admin, dev, peer, sam, hal } = await server.newService();
    const { id } = await dev.requests.create({ ...WANTED, user: 'billing-*' });
    const totals = await Promise.all([admin, dev, sam, peer, hal].map((it) => it.requests.list()));
    expect(totals.map((it) => it.total)).toEqual([1, 1, 1, 0, 0]);
    for (const attempt of [
      peer.requests.get,
      peer.requests.withdraw,
      hal.requests.deny,
      hal.requests.preview,
    ])
      await expect(attempt(id)).rejects.toMatchObject({ status: 404 });
    await expect(sam.requests.withdraw(id)).rejects.toMatchObject({ status: 403 });
    expect((await sam.requests.preview(id)).policy.subjects).toEqual(['user:billing-\\*']);
  });

  test('say the same whether or not a tenant has policies and owners', async () => {
    const { dev } = await server.newService([allow('known')]);
    const [known, unknown] = await Promise.all(
      ['sales', 'nowhere'].map(async (tenant) => {
        const request = await dev.requests.create({ ...WANTED, resources: [`${tenant}/orders`] });
        return JSON.stringify({ ...request, id: 0, createdAt: 0, expiresAt: 0 }).replaceAll(
          tenant,
          '',
        );
      }),
    );
    expect(unknown).toBe(known);
  });

  test.each([
    [{ resources: ['sales', 'hr'] }, 'in one tenant'],
    [{ resources: ['s*'] }, 'in one tenant'],
    [{ allow: ['prodce'] }, 'unknown access type'],
    [{ allow: ['admin'] }, 'cannot apply to topic'],
    [{ allow: ['produce'], subscriptions: ['s'] }, 'goes only with `consume`'],
    [{ reason: ' ' }, 'needs a reason'],
    [{ reason: 'a\nb' }, 'control characters'],
    [{ user: 'group:staff' }, 'this takes one user'],
    [{ resources: Array(21).fill(TOPIC) }, '20'],
  ])('%j is refused', async (more, words) => {
    const { dev } = await server.newService();
    await expect(dev.requests.create({ ...WANTED, ...more })).rejects.toThrow(words);
  });

  test('nobody approves their own, nor more than they could grant', async () => {
    const { admin, dev, sam, sue } = await server.newService();
    for (const { id } of [
      await sam.requests.create({ ...WANTED, user: 'shop' }),
      await dev.requests.create({ ...WANTED, user: 'sam' }),
    ]) {
      const preview = await sue.requests.preview(id);
      await expect(sam.requests.approve(id, preview)).rejects.toThrow('by them or for them');
      await sue.requests.approve(id, preview);
    }
    const { id } = await dev.requests.create({
      ...WANTED,
      allow: ['functions'],
      resources: ['sales/orders'],
    });
    const preview = await admin.requests.preview(id);
    await expect(sam.requests.approve(id, preview)).rejects.toThrow('reaches past deny policies');
    expect(await admin.requests.approve(id, preview)).toMatchObject({ added: 1 });
  });

  test('an approver may narrow and shorten, and never widen', async () => {
    const { admin, dev, sam } = await server.newService();
    const { id } = await dev.requests.create({
      ...WANTED,
      resources: ['sales/orders/*', 'sales/{user}'],
      subscriptions: ['s*'],
    });
    const preview = await admin.requests.preview(id);
    for (const wider of [
      { allow: ['produce'], subscriptions: undefined },
      { resources: ['sales'] },
      { resources: ['sales/orders/__change_events'] },
      { subscriptions: ['*'] },
      { subscriptions: undefined },
      { validUntil: new Date(Date.now() + 3 * HOUR).toISOString() },
    ]) {
      const terms = { ...preview.terms, ...wider };
      await expect(admin.requests.approve(id, { ...preview, terms })).rejects.toThrow('asked for');
    }
    await approve(sam, id, {
      resources: [TOPIC, 'sales/dev/x'],
      subscriptions: ['s'],
      durationMs: HOUR,
    });
    const later = new Date(Date.now() + HOUR + 1000).toISOString();
    const cases = [{}, { subscription: 's2' }, { resource: 'sales/orders/x' }, { at: later }];
    expect(await Promise.all(cases.map((it) => may(admin, it)))).toEqual([
      true,
      false,
      false,
      false,
    ]);
  });

  test('an approver is told of deny policies and revocations, and approves only what was shown', async () => {
    const closed = deny('closed', TOPIC, { deny: ['consume'], resources: [TOPIC, 'hr'] });
    const { admin, dev, sam } = await server.newService([closed, deny('other', TOPIC)]);
    const [whole, part] = [
      await dev.requests.create(WANTED),
      await dev.requests.create({ ...WANTED, resources: ['sales/orders'] }),
    ];
    const preview = await sam.requests.preview(whole.id);
    expect(preview).toMatchObject({
      useless: true,
      obstacles: ['deny policy `closed` refuses what is asked for'],
    });
    expect(await sam.requests.preview(part.id)).toMatchObject({
      useless: false,
      obstacles: [expect.stringContaining('`closed` refuses some of it')],
    });

    await admin.policies.delete('closed');
    await expect(sam.requests.approve(whole.id, preview)).rejects.toThrow('others than it showed');
    await admin.policies.create(allow(`request-${whole.id}`, 'hr'));
    const anew = await sam.requests.preview(whole.id);
    await admin.policies.create(allow('unrelated', 'hr'));
    await sam.requests.approve(whole.id, anew);

    await admin.revocations.create({ kind: 'user', user: 'dev' });
    expect(await sam.requests.preview(part.id)).toMatchObject({
      useless: true,
      impact: { gains: [] },
      obstacles: [expect.stringContaining('`dev` is revoked')],
    });
  });

  test('access ends early by withdrawal, deletion or undo, and no export brings it back', async () => {
    const { admin, dev, sam } = await server.newService();
    for (const [by, end] of [
      ['user:dev', (id) => dev.requests.withdraw(id)],
      ['user:sam', (id) => sam.policies.delete(`request-${id}`)],
      ['token:admin', (_, undo) => admin.rollback({ undo })],
    ]) {
      const { id } = await dev.requests.create(WANTED);
      const { revision } = await approve(sam, id);
      expect(await may(admin)).toBe(true);
      const { set } = await admin.export();
      await end(id, revision);
      await admin.apply({ set });
      expect(await may(admin)).toBe(false);
      expect(await dev.requests.get(id)).toMatchObject({ status: 'ended', end: { by } });
    }
  });

  test('by command', async () => {
    const { run, env, service } = await workplace({
      ...server,
      newService: async () => (await server.newService()).admin,
    });
    const asDev = (...args) =>
      beamgate(['request', ...args], { env: { ...env, BEAMGATE_TOKEN: server.clients.dev.token } });
    expect((await run('request enable --who user:dev --longest 90m')).stdout).toContain(
      'user:dev may ask for up to 90 minutes',
    );
    const made = await asDev(
      'create',
      'produce,consume',
      `persistent://${TOPIC}`,
      '--for',
      '1h',
      '--reason',
      'Ticket 7',
    );
    const [, id] = /^Request (\w+): open/.exec(made.stdout) ?? [];
    expect((await run('request list --status open')).stdout).toMatch(
      /open .* user:dev +dev +produce,consume/,
    );
    expect(await run(`request approve ${id}`)).toMatchObject({
      code: 2,
      stderr: expect.stringContaining('--yes'),
    });
    expect((await run(`request approve ${id} --access consume --for 30m --yes`)).stdout).toMatch(
      /would allow consume on sales\/orders\/placed.*Gains:\n +user:dev: .*consume.*Revision 1/s,
    );
    expect((await asDev('show', id)).stdout).toMatch(/approved.*Answered +by token:admin/s);
    expect((await run('request list')).stdout).toMatch(/approved .* dev +consume .* until 2/);
    expect((await run('export')).stderr).toContain('left out 1 temporary policy');
    expect(await run(`request end ${id}`)).toMatchObject({ code: 0 });
    expect(await may(service)).toBe(false);

    const granted = await run(`grant dev consume ${TOPIC} --for 2h --reason Ticket --yes`);
    const [name] = /grant-\w+/.exec(granted.stdout) ?? [];
    expect(granted.stdout).toContain('Gains:');
    expect(await may(service)).toBe(true);
    expect(await service.history({ limit: 1 })).toMatchObject([
      { action: 'grant', message: 'Ticket' },
    ]);
    await run(`policy delete ${name} --yes`);
    expect(await may(service)).toBe(false);
  });
});
