import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { chmodSync, rmSync, statSync, truncateSync } from 'node:fs';
import { expect, test } from 'vitest';
import { RESERVE_BYTES } from '../../src/store/reserve.ts';
import { atEnd, temporaryDirectory } from '../store/databases.ts';
import { hasPostgres, startPostgres } from '../store/postgres.ts';
import { fill, hasSmallDisk, onSmallDisk } from '../store/small-disk.ts';
import { allow, enrol, event, protocolClient, serve, serveApart } from './fixture.ts';

const FULL = "the disk of the server's database is full";

async function metric(url: string, name: string) {
  const text = await (await fetch(`${url}/metrics`)).text();
  return Number(new RegExp(`^beamgate_server_${name} (.*)`, 'm').exec(text)?.[1]);
}

const readiness = async (url: string) => (await fetch(`${url}/readyz`)).status;

async function serveOnSmallDisk() {
  const data = temporaryDirectory();
  const server = await serveApart({ data }, [], onSmallDisk(data));
  return { ...server, service: server.admin.service(), filler: `${server.data}/filler` };
}

test.skipIf(!hasSmallDisk)(
  'on a full disk brokers get snapshots, a revocation lands, and the cause is named',
  async () => {
    const { service, filler, ...server } = await serveOnSmallDisk();
    await service.policies.create(allow('before'));
    const agent = await enrol(server.url, service);
    await agent.sync();
    const get = async (path) => {
      const response = await fetch(server.url + path);
      return `${response.status} ${await response.text()}`;
    };
    fill(filler);

    const large = {
      set: { policies: Array.from({ length: 2000 }, (_, at) => allow(`policy-${at}`)) },
    };
    await expect(service.apply(large)).rejects.toThrow(FULL);
    await expect.poll(() => get('/readyz')).toMatch(/^503 .*is full/);
    expect(await get('/readyz?write=false')).toMatch(/^200/);
    expect(await get('/metrics')).toContain('beamgate_server_database_writable 0');
    const newcomer = protocolClient(server.url, agent.token, { instance: 'broker-2' });
    expect(await newcomer.sync()).toMatchObject({ policies: [{ name: 'before' }] });

    await service.revocations.create({ kind: 'user', user: 'mallory' });
    for (const peer of [agent, newcomer]) {
      expect(await peer.sync()).toMatchObject({ revocations: [{ user: 'mallory' }] });
      expect(await peer.sync()).toBe(204);
    }
    expect(await service.rollout(0)).toMatchObject({
      complete: true,
      applied: ['broker-1', 'broker-2'],
    });
    expect(server.log()).toContain('is full');
    expect(server.log()).not.toContain('cannot rollback');

    rmSync(filler);
    await expect.poll(() => get('/readyz')).toMatch(/^200/);
    expect(await service.apply(large)).toMatchObject({ added: 2000 });
  },
);

test.skipIf(!hasSmallDisk)(
  'the reserve serves only revocations, lasts long, and is refilled',
  { timeout: 300_000 },
  async ({ annotate }) => {
    const { url, admin, service, filler } = await serveOnSmallDisk();
    const policies = Array.from({ length: 3000 }, (_, at) => allow(`policy-${at}`));
    await service.apply({ set: { policies } });
    const agent = await enrol(url, service);
    await admin.apiTokens.create({ name: 'leaked', role: 'auditor' });
    expect(await metric(url, 'revocation_reserve_bytes')).toBe(RESERVE_BYTES);
    fill(filler);

    let count = 0;
    async function revokeUntil(most: number) {
      for (; count < most; count++) {
        await service.revocations.create({ kind: 'user', user: `user-${count}` });
        if (count % 100 > 0) continue;
        await expect(service.policies.create(allow('ordinary'))).rejects.toThrow(FULL);
        await expect(admin.services.create({ name: 'ordinary' })).rejects.toThrow(FULL);
        expect((await agent.sync()).revocations).toHaveLength(count + 1);
        // Whatever filled the disk goes on.
        fill(filler);
      }
    }
    await revokeUntil(500);
    await admin.apiTokens.revoke('leaked');
    if (process.env.BEAMGATE_SOAK === '1') {
      await expect(revokeUntil(Infinity)).rejects.toThrow(FULL);
      await annotate(`the reserve lasted for ${count} revocations`);
    }
    expect(await metric(url, 'revocation_reserve_bytes')).toBeLessThan(RESERVE_BYTES);

    // The first room that comes free goes to the reserve.
    truncateSync(filler, statSync(filler).size - RESERVE_BYTES / 2);
    await expect(service.policies.create(allow('ordinary'))).rejects.toThrow(FULL);
    rmSync(filler);
    await expect.poll(() => readiness(url)).toBe(200);
    expect(await metric(url, 'revocation_reserve_bytes')).toBe(RESERVE_BYTES);
    await service.policies.create(allow('ordinary'));
  },
);

test.skipIf(!hasSmallDisk)(
  'reads count the latest events on a full disk, also after a restart',
  async () => {
    // The disk outlasts the server.
    const mount = temporaryDirectory();
    const [command, ...args] = onSmallDisk(mount);
    const holder = spawn(command, [...args, 'sh', '-c', 'echo; exec cat']);
    atEnd(() => holder.kill());
    await once(holder.stdout, 'data');
    const enter = [
      'nsenter',
      '--user',
      '--mount',
      '--preserve-credentials',
      `--target=${holder.pid}`,
    ];
    const start = () => serveApart({ data: mount }, [], enter);

    const server = await start();
    const service = server.admin.service();
    await service.apply({ source: 'shop', set: { policies: [allow('shop')] } });
    const agent = await enrol(server.url, service);
    await agent.send([event(1)]);
    await service.audit.activity();
    await agent.send([event(2), event(3, { allowed: false, user: 'eve' })]);
    const filler = `/proc/${holder.pid}/root${mount}/filler`;
    fill(filler);

    async function read(service) {
      const { totals, mostRefused } = await service.audit.activity();
      const { cutOff, exhaustive } = await service.impact({
        source: 'shop',
        set: { policies: [] },
      });
      await service.whoCan({ access: 'produce', resource: 'sales/orders' });
      const { unused } = await service.review();
      return { totals, mostRefused, cutOff, exhaustive, unused };
    }
    const answers = await read(service);
    expect(answers).toMatchObject({
      totals: { allowed: 2, refused: 1 },
      mostRefused: [{ user: 'eve', count: 1 }],
      cutOff: [{ user: 'alice', accesses: [{ count: 2 }] }],
      exhaustive: true,
      unused: [],
    });

    await server.stop('SIGKILL');
    const { url, admin } = await start();
    await expect.poll(() => metric(url, 'audit_bytes')).toBeGreaterThan(0);
    expect(await read(admin.service())).toEqual(answers);
    rmSync(filler);
    expect(await read(admin.service())).toEqual(answers);
  },
);

test.skipIf(!hasSmallDisk || !hasPostgres)(
  "PostgreSQL's full disk shows, and reads go on",
  async () => {
    const mount = temporaryDirectory();
    chmodSync(mount, 0o755);
    const notAsRoot = ['unshare', '--map-user=1000', '--map-group=1000'];
    const postgres = await startPostgres([...onSmallDisk(mount), ...notAsRoot]);
    atEnd(() => postgres.close());
    await postgres.query(`create tablespace small location '${mount}'`);
    const database = await postgres.createDatabase('tablespace small');
    const { url, admin } = await serve({ data: temporaryDirectory(), database });
    const service = admin.service();
    await service.apply({ source: 'shop', set: { policies: [allow('shop')] } });
    expect(await readiness(url)).toBe(200);
    await (await enrol(url, service)).send([event(1), event(2, { allowed: false })]);

    const writeFiller = (mebibytes: number) =>
      postgres.query(
        `copy (select repeat('x', 1048576) from generate_series(1, ${mebibytes})) to '${mount}/filler'`,
      );
    await expect(writeFiller(32)).rejects.toThrow('No space');
    expect((await service.audit.activity()).totals).toMatchObject({ allowed: 1, refused: 1 });
    expect((await service.impact({ source: 'shop', set: { policies: [] } })).cutOff).toHaveLength(
      1,
    );
    await expect.poll(() => readiness(url)).toBe(503);
    expect(await metric(url, 'database_writable')).toBe(0);

    await writeFiller(0);
    await expect.poll(() => readiness(url)).toBe(200);
    expect(await metric(url, 'database_writable')).toBe(1);
  },
);
