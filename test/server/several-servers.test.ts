import { beforeAll, describe, expect, test } from 'vitest';
import { postgresHome, sharedPostgres } from '../store/databases.ts';
import { hasPostgres } from '../store/postgres.ts';
import { allow, enrol, event, protocolClient, serve } from './fixture.ts';

const HELD = { waitMs: 60_000 };

describe.skipIf(!hasPostgres)('servers that start together on one PostgreSQL', () => {
  let home: Awaited<ReturnType<typeof postgresHome>>;
  let one: Awaited<ReturnType<typeof serve>>;
  let two: typeof one;
  beforeAll(async () => {
    home = await postgresHome();
    [one, two] = await Promise.all([serve(home), serve(home)]);
  });

  async function shared() {
    const service = await one.newService();
    const agent = await enrol(two.url, service);
    await agent.sync();
    return { agent, throughOne: service, throughTwo: two.admin.service(service.name) };
  }

  test('make one set of keys, one service and one admin token', async () => {
    expect(await two.admin.keys.get()).toEqual(await one.admin.keys.get());
    expect(await two.admin.services.list()).toHaveLength(1);
    expect(await two.admin.apiTokens.list()).toHaveLength(1);
  });

  test("push each other's changes, and see each other's agents", async () => {
    const { agent, throughOne, throughTwo } = await shared();
    const pushed = agent.sync(HELD);
    await expect.poll(async () => (await throughOne.get()).agents.current).toBe(1);
    await throughOne.policies.create(allow('a'));
    const rollout = throughOne.rollout(60_000);
    expect(await pushed).toMatchObject({ revision: 1 });
    await agent.sync();
    expect(await rollout).toMatchObject({ applied: ['broker-1'] });
    expect(await throughTwo.snapshot()).toBe(await throughOne.snapshot());
  });

  test('lose no write and double no event when both are used at once', async () => {
    const { agent, throughOne, throughTwo } = await shared();
    const twin = protocolClient(one.url, agent.token);
    const batch = [0, 1, 2].map((days) => event(days, { time: Date.now() - days * 86_400_000 }));
    await Promise.all([
      agent.send(batch),
      twin.send(batch),
      ...[...'abcdefghij'].map((name, at) =>
        [throughOne, throughTwo][at % 2].policies.create(allow(name)),
      ),
    ]);
    expect(await throughOne.get()).toMatchObject({ revision: 10, policies: 10 });
    expect(await throughTwo.export()).toEqual(await throughOne.export());
    expect((await throughTwo.audit.search()).events).toHaveLength(3);

    const partitions = "select inhrelid from pg_inherits where inhparent = 'events'::regclass";
    expect(await (await sharedPostgres()).query(partitions, home.database)).toHaveLength(3);
  });

  test('forget what a database that went back in time has lost', async () => {
    const postgres = await sharedPostgres();
    const database = new URL(home.database).pathname.slice(1);
    /** Runs a statement while the servers are kept out of their database. */
    async function meanwhile(...statements: string[]) {
      await postgres.query(`alter database ${database} allow_connections false`);
      await postgres.query(
        `select pg_terminate_backend(pid, 60000) from pg_stat_activity where datname = '${database}'`,
      );
      for (const statement of statements) await postgres.query(statement);
      await postgres.query(`alter database ${database} allow_connections true`);
      for (const { admin } of [one, two]) await expect.poll(() => admin.keys.get()).toBeTruthy();
    }
    const names = ({ policies }) => policies.map(({ name }) => name);
    const [idle, busy] = [await shared(), await shared()];
    await meanwhile(`create database earlier template ${database}`);
    for (const { agent, throughTwo } of [idle, busy]) {
      await throughTwo.policies.create(allow('lost'));
      expect(names(await agent.sync())).toEqual(['lost']);
    }

    await meanwhile(`drop database ${database}`, `alter database earlier rename to ${database}`);
    await busy.throughOne.policies.create(allow('other'));
    expect(names((await busy.throughTwo.export()).set)).toEqual(['other']);
    for (const [{ agent, throughOne }, own] of [
      [busy, ['other']],
      [idle, []],
    ]) {
      expect(await agent.sync()).toBe(409);
      await agent.handOver();
      const { snapshot, revision: baseRevision } = await throughOne.recovery.get();
      await throughOne.recovery.decide({ keep: 'server', snapshot: snapshot.id, baseRevision });
      expect(names(await agent.sync())).toEqual(own);
    }
  });

  test('outlast a crash of the database, and push again afterwards', async () => {
    const { agent, throughOne } = await shared();
    await agent.send([event(1)]);
    const pushed = agent.sync(HELD);
    await expect.poll(async () => (await throughOne.get()).agents.current).toBe(1);

    const postgres = await sharedPostgres();
    await postgres.crash();
    await expect(throughOne.policies.create(allow('a'))).rejects.toMatchObject({ status: 503 });
    expect(await agent.send([event(1), event(2)])).toBe(503);
    const status = async (path) => (await fetch(one.url + path)).status;
    expect([await status('/healthz'), await status('/readyz')]).toEqual([200, 503]);
    expect(await status('/readyz?write=false')).toBe(503);
    expect(await (await fetch(`${one.url}/metrics`)).text()).toContain('database_up 0');

    await postgres.start();
    await expect.poll(() => status('/readyz')).toBe(200);
    await throughOne.policies.create(allow('a'));
    expect(await pushed).toMatchObject({ revision: 1 });
    expect(await agent.send([event(1), event(2)])).toMatchObject({ stored: 1 });
  });
});
