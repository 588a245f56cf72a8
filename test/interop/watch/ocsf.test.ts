import { expect, test } from 'vitest';
import { EVENT_KINDS } from '../../../src/policy/index.ts';
import { allow, enrol, event, serve, workplace } from '../../server/fixture.ts';
import { sqliteHome } from '../../store/databases.ts';
import { validateOcsf } from './ocsf.ts';

const server = await serve(await sqliteHome());
const { service, run } = await workplace(server);

const SHAPES = [
  {},
  { user: undefined, operation: undefined, resource: undefined, allowed: false },
  { count: 7, policy: 'p', subscription: 's', tokenGroups: ['eu'], token: 'ab', revision: 3 },
  { shadow: false, policy: 'p', tokenGroups: 'unknown', address: '10.1.2.3', user: '' },
  { cluster: 'east', resource: undefined, internal: true, address: 'fe80:0:0:0:0:0:0:1%eth0' },
  { address: 'no address', method: 'BREW', path: '', status: 405, detail: 'a\n"b"' },
  ...['GET', 'PUT', 'POST', 'DELETE'].map((method) => ({ method, path: '/admin', status: 409 })),
  { method: 'PUT', path: '/admin', status: 204, operation: 'namespace.CREATE_TOPIC' },
];

test('every kind of access event is valid, whichever fields it has', async () => {
  const sent = EVENT_KINDS.flatMap((kind) => SHAPES.map((shape) => ({ kind, ...shape })));
  await (await enrol(server.url, service)).send(sent.map((more, at) => event(at + 1, more)));
  const { stdout } = await run('audit --all --format ocsf');
  expect(await validateOcsf(stdout)).toBe(`${sent.length} events\n`);
  expect(await validateOcsf(stdout.replace('"severity_id":', '"gravity":'))).toContain('gravity');
});

test('so are administrative changes', async () => {
  await service.apply({ source: 'sales', set: { policies: [allow('shop')] } });
  for (const line of [
    'revoke user mallory',
    'service mode shadow --yes',
    'undo 1 --yes',
    'group create staff ann',
    'member set user:ann --role auditor',
    'member remove user:ann',
    'snapshot rotate-key',
    'backup --out backup',
  ]) {
    expect(await run(line), line).toMatchObject({ code: 0 });
  }
  const session = `${server.url}/api/v1/session`;
  const headers = { 'x-requested-with': 'beamgate' };
  const opened = await fetch(session, {
    method: 'POST',
    headers: { ...headers, 'content-type': 'application/json' },
    body: JSON.stringify({ token: server.token }),
  });
  const [cookie] = opened.headers.get('set-cookie').split(';');
  await fetch(session, { method: 'DELETE', headers: { ...headers, cookie } });

  const { stdout } = await run('audit --admin --all --format ocsf');
  expect(stdout).toMatch(/"Logoff".*\n.*"Logon"/);
  expect(await validateOcsf(stdout)).toMatch(/^\d\d events\n$/);
});
