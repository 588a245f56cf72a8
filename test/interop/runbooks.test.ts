// The commands of docs/runbooks, as they are written, on one broker and in the order of a bad year.
// `npm run test:upgrade` has the upgrade.

import { cpSync, readFileSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { beforeAll, expect, test } from 'vitest';
import { BROKER_ROLE } from '../../src/sandbox/index.ts';
import { agentReport } from '../broker/agent-probes.ts';
import { expectRefused, useHarness } from '../broker/harness.ts';
import { blocksOf } from '../docs/pages.ts';
import { Terminal } from '../docs/terminal.ts';

const TOPIC = 'sales/orders/placed';
const ASKING = /(rotate --all|rotate-root|--keep brokers|mode (overlay|shadow) (?=--wait))/g;

const h = useHarness();
let terminal: Terminal;

const file = (name: string) => join(h.dir, name);
const sends = async (who) => (await h.client(who)).send(TOPIC, 'order');

/** Runs the commands under a heading. They must all pass, unless another exit code is given. */
async function step(page: string, heading: string, exitCode = 0) {
  const commands = blocksOf(`docs/runbooks/${page}.md`, heading)
    .map(({ text }) => text)
    .join('')
    .replace(ASKING, '$1 --yes ')
    .replaceAll('https://pulsar.example.com:8443', h.broker.webUrl)
    .replace('/var/lib/', '');
  expect(commands).toContain(' ');
  const { code, output } = await terminal.run(commands);
  expect(code, output).toBe(exitCode);
  return output;
}

beforeAll(async () => {
  await h.namespace('sales/orders');
  await h.apply(`policies:
    - { name: load, allow: [produce], subjects: [user:loader, user:shop], resources: [sales] }
    - { name: bill, allow: [consume], subjects: [user:billing], resources: [sales], subscriptions: [billing] }`);
  terminal = new Terminal(h.dir, {
    BEAMGATE_URL: h.server.url,
    BEAMGATE_TOKEN_FILE: h.server.adminTokenFile,
  });
});

test('my client is refused', async () => {
  const subscribe = async () => (await h.client('billing')).subscribe(TOPIC, 'reports');
  await expectRefused(subscribe());
  await expect.poll(() => step('client-refused', '1.')).toContain('no policy allows it');
  expect(await step('client-refused', '2.', 1)).toContain('`billing`, not `reports`');
  expect(await step('client-refused', 'If there is no event')).toMatch(/broker-1 +current/);
  expect(await step('client-refused', 'Many clients')).toMatch(/token:admin +apply/);
  await step('client-refused', '3.');
  await subscribe();
});

test('a token leaked', async () => {
  const issuedAt = (iat: number) => h.broker.tokens.mint('loader', { iat: Math.ceil(iat / 1000) });
  const [leaked, other] = [await issuedAt(Date.now() - 9000), await issuedAt(Date.now() - 5000)];
  const producer = await (await h.client({ token: leaked })).producer(TOPIC);
  writeFileSync(file('leaked.jwt'), leaked);
  await step('token-leaked', '1.');
  await expect.poll(() => producer.connected()).toBe(false);
  await sends({ token: other });
  await expect.poll(() => step('token-leaked', '2.')).toMatch(/cut-off .*loader/);
  await step('token-leaked', 'With an identity provider');
  await expectRefused(sends({ token: other }));
  await sends({ token: await issuedAt(Date.now() + 1) });

  await h.api.apiTokens.create({ name: 'sales-ci', role: 'auditor' });
  expect(await step('token-leaked', 'An API token')).toContain('bgt_');
  await step('token-leaked', 'An agent token');
  expect(readFileSync(file('beamgate.token'), 'utf8')).toMatch(/^bga_\S+\n$/);
});

test('the server is down', async () => {
  await h.server.stop();
  expect(await step('server-down', '1.', 7)).toContain('connect');
  await sends('shop');
  await expectRefused(sends('stranger'));
  await h.server.start();
  expect(await step('server-down', '1.')).toBe('{"status":"ok"}{"status":"ok"}');
  await expect.poll(() => step('server-down', '3.')).toMatch(/broker-1 +current/);
  await expect.poll(() => h.audit({ user: 'stranger' })).not.toEqual([]);
});

test('restore', async () => {
  expect(await terminal.run(blocksOf('docs/guides/backup.md')[0].text)).toMatchObject({ code: 0 });
  const late = { name: 'late', allow: ['produce'], subjects: ['user:late'], resources: ['sales'] };
  await h.service.apply({ source: 'late', set: { policies: [late] } });
  await h.service.revocations.create({ kind: 'user', user: 'billing' });
  await h.enforced();
  await h.server.kill();
  rmSync(h.server.dataDir, { recursive: true });

  await step('restore', '1.');
  renameSync(file('beamgate-restored'), h.server.dataDir);
  await h.server.start();
  expect(await step('restore', '3.', 1)).toContain('policy late');
  await step('restore', '4.');
  await sends('late');
  await expectRefused((await h.client('billing')).subscribe(TOPIC, 'billing'));
  expect(await agentReport(h)).toMatchObject({ status: 'current' });
});

test('a backup leaked', async () => {
  const producer = await (await h.client('shop')).producer(TOPIC);
  await step('backup-leaked', '1.');
  await expect(h.service.get()).rejects.toMatchObject({ status: 401 });
  await step('backup-leaked', '2.');
  await step('backup-leaked', '3.');
  expect(await step('backup-leaked', '6.', 1)).toContain('broker-1');
  cpSync(file('beamgate.token'), h.agentTokenFile);
  await step('backup-leaked', 'If brokers have');
  await step('backup-leaked', '5.');
  await expect.poll(() => step('backup-leaked', '6.')).not.toContain('broker-1');
  await producer.send('order');
  expect(await producer.disconnectedAt()).toBeUndefined();
});

test('remove Beamgate', async () => {
  writeFileSync(file('admin.jwt'), await h.broker.tokens.mint(BROKER_ROLE));
  await terminal.run('beamgate service mode enforce --tenant sales');
  await step('remove', '1.');
  await step('remove', '2.');
  expect(await step('remove', '3.')).toMatch(/sales +enforce/);
  expect(await step('remove', '5.')).toContain('a mode of their own: sales');
  await terminal.run('beamgate service mode inherit --tenant sales --yes --wait');
  expect(await step('remove', '5.')).toMatch(/^ {2}shop, last seen/m);
  await h.root.call('namespaces.grantPermissionOnNamespace', 'sales/orders', 'shop', ['produce']);
  await expect.poll(() => step('remove', '5.')).not.toMatch(/^ {2}shop,/m);
  await step('remove', '6.');
  await sends('shop');

  for (const name of Object.keys(h.stack.agentSettings(''))) h.broker.settings[name] = undefined;
  h.broker.settings.authorizationEnabled = true;
  h.broker.extraJars = [];
  await Promise.all([h.broker.restart(), h.server.stop()]);
  await sends('shop');
  await expectRefused(sends('late'));
});
