import { sql } from 'kysely';
import { expect, test } from 'vitest';
import { openDatabase } from '../../../src/store/database.ts';
import { allow, enrol, event, serve } from '../../server/fixture.ts';
import { temporaryDirectory } from '../../store/databases.ts';
import { startPgBouncer } from './pgbouncer.ts';

const { url, password, caFile, bouncer } = await startPgBouncer();
const database = url.replace('@', `:${password}@`);

test("a server works behind PgBouncer's default settings, also when it is busy", async () => {
  const server = await serve({ data: temporaryDirectory(), database });
  const service = server.admin.service();
  const agent = await enrol(server.url, service);
  const owner = (await server.clientAs('owner', { tenants: ['sales'] })).service();
  await Promise.all(
    Array.from({ length: 20 }, (_, n) => [
      (n % 2 ? owner : service).apply({ source: `s${n}`, set: { policies: [allow(`p${n}`)] } }),
      service.revocations.create({ kind: 'user', user: `user-${n}` }),
      agent.send([event(1)], `stream-${n}`),
      owner.audit.activity(),
    ]).flat(),
  );
  expect(await agent.sync()).toMatchObject({ revision: 40 });
  expect((await service.audit.search()).events).toHaveLength(20);
  await server.close();
});

test('a transaction that hangs is still ended', async () => {
  const db = openDatabase({ url: database }, '');
  const { rows } = await sql`show idle_in_transaction_session_timeout`.execute(db);
  await db.destroy();
  expect(rows).toEqual([{ idle_in_transaction_session_timeout: '2min' }]);
});

test.each([
  ['', 'tls=no'],
  ['sslmode=disable', 'tls=no'],
  ['sslmode=no-verify', 'tls=TLS'],
  [`sslmode=verify-full&sslrootcert=CA`, 'tls=TLS'],
  ['sslrootcert=CA', 'tls=TLS'],
  ['sslmode=verify-full', 'self-signed certificate'],
  ['sslmode=require', 'self-signed certificate'],
  ['sslmode=prefer', 'self-signed certificate'],
])('`%s` in the URL gives %s', async (query, result) => {
  const logged = bouncer.log().length;
  const db = openDatabase({ url: `${database}?${query.replace('CA', caFile)}` }, '');
  const fault = await sql`select 1`.execute(db).then(() => '', String);
  await db.destroy();
  await expect.poll(() => fault || bouncer.log().slice(logged)).toContain(result);
});
