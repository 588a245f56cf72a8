// Makes the fixtures of a release. Run it once, at the released commit, with PostgreSQL installed:
//
//     npm run build && npx tsx test/upgrade/freeze.ts COMMIT

import { execFileSync } from 'node:child_process';
import * as fs from 'node:fs';
import { tmpdir } from 'node:os';
import { basename, join } from 'node:path';
import { gzipSync } from 'node:zlib';
import { Stack } from '../../src/sandbox/index.ts';
import { waitFor } from '../../src/sandbox/wait.ts';
import { startPostgres } from '../store/postgres.ts';
import { survey } from './survey.ts';

const out = join(import.meta.dirname, 'fixtures', process.argv[2]);
const write = (name, content) => fs.writeFileSync(join(out, name), content);
const writeJson = (name, value) => write(name, `${JSON.stringify(value, null, 2)}\n`);

const dir = fs.mkdtempSync(join(tmpdir(), 'beamgate-freeze-'));
const stack = await Stack.create({ dir, settings: { 'beamgate.audit.fold.window.ms': 0 } });
const { api, broker, server } = stack;
const service = api.service();

async function fill() {
  const shop = { name: 'shop', allow: ['produce'], subjects: ['user:shop'], resources: ['sales'] };
  const sales = {
    groups: { analysts: ['alice', 'carol'] },
    roles: { readers: ['group:analysts', 'token-group:data'] },
    policies: [
      shop,
      { name: 'readers', allow: ['consume'], subjects: ['role:readers'], resources: ['sales'] },
    ],
  };
  const platform = {
    groups: { banned: ['trudy, oscar'] },
    policies: [
      { name: 'news', allow: ['consume'], subjects: ['everyone'], resources: ['public'] },
      { name: 'slip', deny: ['all'], subjects: ['user:mallory - user:eve'], resources: ['*'] },
      { name: 'ann', allow: ['produce'], subjects: ['user:CN=ann, O=Acme'], resources: ['hr'] },
    ],
  };
  const draft = { ...shop, name: 'draft' };
  await service.apply({ source: 'sales', set: { policies: [draft] }, message: 'a first try' });
  await service.apply({ source: 'sales', set: sales });
  await service.apply({ source: 'platform', set: platform });
  await service.policies.create({ ...shop, name: 'by-hand', resources: ['hr/payroll'] });
  await service.setMode({ mode: 'shadow', tenant: 'moving', confirm: true });
  await service.setMode({ mode: 'enforce', tenant: 'sales' });
  for (const revocation of [
    { kind: 'user', user: 'leaver' },
    { kind: 'user', user: 'user:billing' },
    { kind: 'token', token: 'a'.repeat(64), user: 'robbed' },
    { kind: 'issued-before', user: 'reset', before: '2026-06-01T00:00:00Z' },
  ]) {
    await service.revocations.create(revocation);
  }
  await api.services.create({ name: 'staging' });
  await api.members.set('token-group:platform', { role: 'administrator' });
  await api.members.set('user:olga', { role: 'owner', tenants: ['sales'] });
  const credentials = { method: 'token', token: 'test-data' };
  await service.connection.put({ url: 'http://127.0.0.1:1', credentials });
  const owner = await api.apiTokens.create({ name: 'sales', role: 'owner', tenants: ['sales'] });
  const agent = fs.readFileSync(stack.agentTokenFile, 'utf8');
  return { note: 'Test data', admin: server.adminToken, owner: owner.token, agent };
}

async function lookUp(user, namespace) {
  const headers = { authorization: `Bearer ${await stack.tokens.mint(user)}` };
  const url = `${broker.webUrl}/admin/v2/persistent/${namespace}/news/partitions`;
  await (await fetch(url, { headers })).arrayBuffer();
}

async function cli(...args) {
  const { code, stderr } = await server.cli(...args);
  if (code !== 0) throw new Error(stderr);
}

try {
  fs.mkdirSync(join(out, 'data'), { recursive: true });
  writeJson('tokens.json', await fill());
  await broker.start();
  await stack.enforced();
  await lookUp('alice', 'public/default');
  await lookUp('leaver', 'public/default');
  await broker.stop();
  await waitFor('events', async () => (await service.audit.search({ user: 'leaver' })).events[0]);

  writeJson('answers.json', await survey(api));
  await cli('backup', '--out', join(out, 'backup'));
  await cli('snapshot', 'export', '--out', join(out, 'exported.snapshot'));
  await server.stop();
  for (const name of ['beamgate.db', 'audit.db', 'secret.key', 'admin.token']) {
    write(`data/${name}.gz`, gzipSync(fs.readFileSync(join(server.dataDir, name))));
  }

  await broker.start();
  await lookUp('spooled', 'public/default');
  await lookUp('spooled', 'sales/orders');
  await broker.stop();
  fs.cpSync(String(broker.settings['beamgate.cache.dir']), join(out, 'cache'), {
    recursive: true,
    filter: (path) => basename(path) !== 'lock',
  });

  const postgres = await startPostgres();
  const database = await postgres.createDatabase();
  await cli('restore', join(out, 'backup'), '--data', server.dataDir, '--database', database);
  const dump = execFileSync('pg_dump', ['--inserts', '--no-owner', database]);
  write('postgres.sql.gz', gzipSync(dump));
  await postgres.close();
} finally {
  await stack.stop();
  fs.rmSync(dir, { recursive: true });
}
