import { randomBytes } from 'node:crypto';
import { beforeAll, describe, expect, test } from 'vitest';
import { onBothDatabases } from '../store/databases.ts';
import { allow, enrol, event, serve } from './fixture.ts';

const HOUR = 3_600_000;
const DAY = 24 * HOUR;
const refused = { allowed: false, reason: 'not-allowed' };

onBothDatabases((newHome) => {
  let server: Awaited<ReturnType<typeof serve>>;
  beforeAll(async () => {
    server = await serve(await newHome());
  });

  async function reporting() {
    const service = await server.newService();
    return { ...service, agent: await enrol(server.url, service) };
  }

  test('refusals are counted by tenant, for those who may see that tenant', async () => {
    const { agent, name, apply } = await reporting();
    await apply({ source: 'hr', set: { policies: [allow('payroll', 'hr/payroll')] } });
    const at = (tenant: string, count: number, more = {}) => ({
      ...{ ...refused, resource: `persistent://${tenant}/any/topic`, count },
      ...more,
    });
    await agent.send(
      [
        { time: Date.now() - HOUR },
        at('sales', 3),
        at('sales', 50, { time: Date.now() - HOUR }),
        at('sales', 1, { kind: 'cut-off' }),
        at('hr', 2),
        at('made-up', 4),
        at('"}\nforged 1', 1),
      ].map((more, index) => event(index + 1, more)),
    );
    const scrape = async (path: string, token?: string) => {
      const headers = token ? { authorization: `Bearer ${token}` } : {};
      const text = await (await fetch(server.url + path, { headers })).text();
      return [...text.matchAll(/tenant="(.*)"} (\d+)/g)].map(([, it, count]) => `${it}:${count}`);
    };
    const path = `/api/v1/services/${name}/metrics`;
    const owner = await server.clientAs('owner', { tenants: ['hr'] });
    expect(await scrape(path, server.token)).toEqual([':5', 'sales:4', 'hr:2']);
    expect(await scrape(path, owner.token)).toEqual([':0', 'hr:2']);
    expect(await scrape(path)).toEqual([]);
    expect(await scrape('/metrics', server.token)).toEqual([]);
  });

  describe('intake', () => {
    test('keeps every field of an event', async () => {
      const { agent, audit, name } = await reporting();
      const { seq, ...sent } = event(1, {
        time: Date.now() - 5000,
        lastTime: Date.now() - 1000,
        count: 3,
        policy: 'p',
        revision: 12,
        subscription: 'billing-eu',
        address: '10.1.2.3',
        token: 'unknown',
        tokenGroups: ['eu'],
        shadow: false,
      });
      expect(await agent.send([{ seq, ...sent }])).toEqual({ stored: 1, malformed: 0 });
      const stored = { ...sent, id: expect.any(Number), agent: 'broker-1', service: name };
      expect((await audit.search()).events).toEqual([stored]);
    });

    test('stores an event once, however its batches repeat and overlap', async () => {
      const { agent, audit } = await reporting();
      const batch = [event(1), event(2), event(5)];
      await Promise.all([agent.send(batch), agent.send(batch), agent.send(batch)]);
      expect(await agent.send([event(5), event(6)])).toMatchObject({ stored: 1 });
      expect(await agent.send(batch, 'another stream')).toMatchObject({ stored: 3 });
      expect((await audit.search()).events).toHaveLength(7);
      expect((await audit.activity()).totals.allowed).toBe(7);
    });

    test('is not blocked by odd events, and counts the malformed ones as lost', async () => {
      const { agent, audit } = await reporting();
      const noise = () => Buffer.from(randomBytes(2048)).toString('utf16le');
      const batch = [
        event(1, { user: 'nul\0 half\ud800', resource: 'not a name' }),
        event(2, { ...refused, user: noise(), resource: `${noise()}/a/b`, address: noise() }),
        event(3, { time: Date.now() + 1000 * DAY, user: '__proto__', resource: '' }),
        event(4, { count: -1 }),
        event(5, { time: 0 }),
        null,
        event(6),
      ];
      expect(await agent.send(batch)).toEqual({ stored: 5, malformed: 2 });
      await agent.send(batch);
      expect((await audit.activity()).totals).toEqual({ allowed: 4, refused: 1, lost: 2 });
      expect((await audit.search({ user: '__proto__' })).events).toHaveLength(1);
    });

    test('keeps the events of a broker whose clock is wrong, and says what it showed', async () => {
      const { agent, audit } = await reporting();
      const start = Date.now();
      const batch = [
        event(1, { time: 0, lastTime: 5 }),
        event(2, { time: Date.UTC(2999, 0), detail: 'expired' }),
        event(3, { time: Number.MAX_SAFE_INTEGER }),
      ];
      expect(await agent.send(batch)).toEqual({ stored: 3, malformed: 0 });
      const { events } = await audit.search({ since: start, until: Date.now() + 1 });
      expect(events.map(({ detail }) => detail)).toEqual([
        `reported time: ${Number.MAX_SAFE_INTEGER}`,
        'expired; reported time: 2999-01-01T00:00:00.000Z',
        'reported time: 1970-01-01T00:00:00.000Z',
      ]);
    });

    test('refuses a batch past its limit whole', async () => {
      const { agent, audit } = await reporting();
      const batch = Array.from({ length: 5001 }, (_, index) => event(index));
      expect(await agent.send(batch)).toBe(400);
      expect(await agent.send(batch.slice(1))).toMatchObject({ stored: 5000 });
      const pages = [];
      for await (const page of audit.pages()) pages.push(...page);
      expect(new Set(pages.map(({ id }) => id)).size).toBe(5000);
    });
  });

  describe('a trail of several days', () => {
    const now = Date.now();
    const sent = Array.from({ length: 240 }, (_, index) =>
      event(index, {
        time: now - ((index * 7) % 80) * HOUR,
        count: 1 + (index % 4),
        user: `user-${index % 7}`,
        address: `10.0.0.${index % 5}`,
        resource: `persistent://${['sales', 'sales2', 'hr'][index % 3]}/ns${index % 2}/t${index % 4}-partition-${index}`,
        detail: `${index}`,
        ...(index % 11 < 3 && refused),
      }),
    );
    const newestFirst = sent.toSorted((one, other) => other.time - one.time || other.seq - one.seq);
    const total = (events) => events.reduce((sum, { count }) => sum + count, 0);
    let service: Awaited<ReturnType<typeof reporting>>;
    beforeAll(async () => {
      service = await reporting();
      await service.agent.send(sent);
    });

    async function found(audit, filter) {
      const details = [];
      for (let cursor: string | null | undefined; cursor !== null; ) {
        const page = await audit.search({ ...filter, cursor, limit: 17 });
        details.push(...page.events.map(({ detail }) => detail));
        cursor = page.next;
      }
      return details;
    }

    test.each([
      [{}, () => true],
      [{ user: 'user-3' }, (it) => it.user === 'user-3'],
      [{ outcome: 'refused' }, (it) => !it.allowed],
      [{ address: '::ffff:10.0.0.4' }, (it) => it.address === '10.0.0.4'],
      [{ resource: 'sales' }, (it) => it.resource.includes('/sales/')],
      [
        { resource: 'hr/ns1', outcome: 'allowed' },
        (it) => it.allowed && /hr.ns1/.test(it.resource),
      ],
      [{ resource: 'persistent://hr/ns0/t2' }, (it) => it.resource.includes('hr/ns0/t2')],
      [
        { since: now - 50 * HOUR, until: now - HOUR },
        (it) => it.time >= now - 50 * HOUR && it.time < now - HOUR,
      ],
    ])('is searched by %j, newest first', async (filter, matches) => {
      const expected = newestFirst.filter(matches).map(({ detail }) => detail);
      expect(expected.length).toBeGreaterThan(10);
      expect(await found(service.audit, filter)).toEqual(expected);
    });

    test('is counted over time, with the most refused clients', async () => {
      for (const [since, step] of [
        [now - 100 * HOUR, HOUR],
        [now - 30 * DAY, DAY],
        [now - HOUR, 60_000],
      ]) {
        const within = sent.filter(({ time }) => time >= since);
        const refusals = within.filter(({ allowed }) => !allowed);
        const activity = await service.audit.activity({ since });
        expect(activity).toMatchObject({ step, totals: { refused: total(refusals) } });
        const counted = activity.series.map((point) => ({ count: point.allowed + point.refused }));
        expect(total(counted)).toBe(total(within));
        for (const { user, count } of activity.mostRefused) {
          expect(count).toBe(total(refusals.filter((it) => it.user === user)));
        }
        expect(total(activity.mostRefused)).toBe(total(refusals));
      }
    });

    test('may be asked about the future, but not about a time that runs backward', async () => {
      const since = Date.now() + DAY;
      expect((await service.audit.activity({ since })).series).toHaveLength(1);
      expect((await service.audit.search({ since })).events).toEqual([]);
      await expect(service.audit.activity({ since, until: now })).rejects.toThrow('is after');
    });

    test("shows an owner only their tenants' part", async () => {
      const owner = await server.clientAs('owner', { tenants: ['sales', 'hr'] });
      const { audit } = owner.service(service.name);
      const own = newestFirst.filter(({ resource }) => !resource.includes('sales2'));
      expect(await found(audit, {})).toEqual(own.map(({ detail }) => detail));
      expect(await found(audit, { resource: 'sales2' })).toEqual([]);
      expect((await audit.feed({ after: 0, limit: 1000 })).events).toHaveLength(own.length);
      const { totals, mostRefused } = await audit.activity({ since: now - 100 * HOUR });
      expect([totals.allowed + totals.refused, total(mostRefused)]).toEqual([
        total(own),
        totals.refused,
      ]);
    });
  });

  test('the feed gives each event once, in order of arrival, late ones too', async () => {
    const { agent, audit } = await reporting();
    await agent.send([event(1, { user: 'before' })]);
    const start = await audit.feed();
    const waiting = audit.feed({ after: start.cursor, waitMs: 60_000, limit: 1 });
    await agent.send([
      event(2, { user: 'now' }),
      event(3, { user: 'late', time: Date.now() - DAY }),
    ]);
    const first = await waiting;
    const second = await audit.feed({ after: first.cursor });
    const third = await audit.feed({ after: second.cursor });
    const users = [start, first, second, third].map(({ events }) => events.map((it) => it.user));
    expect(users).toEqual([[], ['now'], ['late'], []]);
  });

  test('a download holds no formula that a spreadsheet would run', async () => {
    const { agent, audit } = await reporting();
    await agent.send([event(1, { user: '=1+1', subscription: '@x";=y' })]);
    const headers = { authorization: `Bearer ${server.token}` };
    const csv = await (await fetch(audit.exportUrl({ format: 'csv' }), { headers })).text();
    expect(csv).toContain(`"'=1+1"`);
    expect(csv).toContain(`"'@x"";=y"`);
  });
});
