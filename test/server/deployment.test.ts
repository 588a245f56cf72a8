// What the server needs in a container, and behind a proxy. test/interop/deploy has the real ones.

import { X509Certificate } from 'node:crypto';
import { once } from 'node:events';
import { existsSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { connect } from 'node:tls';
import { expect, onTestFinished, test } from 'vitest';
import { createClient } from '../../src/client/index.ts';
import { startServer } from '../../src/server/index.ts';
import { certificate } from '../oidc/conformance/world.ts';
import { sqliteHome, temporaryDirectory } from '../store/databases.ts';
import { beamgate, serveApart } from './fixture.ts';

test('a given admin token is taken by a new server and by a reset, and never twice', async () => {
  const home = await sqliteHome();
  const [first, second] = ['1', '2'].map((digit) => `bgt_${digit.repeat(43)}`);
  async function admitted(adminToken: string, resetAdminToken = false) {
    const { url, close } = await startServer({ ...home, adminToken, resetAdminToken });
    const answers = [first, second].map((token) => createClient({ url, token }).services.list());
    return (await Promise.allSettled(answers).finally(close)).map(
      (it) => it.status === 'fulfilled',
    );
  }
  expect(await admitted(first)).toEqual([true, false]);
  expect(await admitted(second)).toEqual([true, false]);
  expect(await admitted(second, true)).toEqual([false, true]);
  expect(await admitted(second, true)).toEqual([false, true]);
  await expect(admitted(first, true)).rejects.toThrow('has been in use before');
  expect(existsSync(join(home.data, 'admin.token'))).toBe(false);
});

test.each([
  [['--public-url', 'https://example.com/beamgate'], {}, 'cannot have a path'],
  [['--tls-cert', '', '--tls-key', ''], {}, '`--tls-cert` is empty'],
  [[], { BEAMGATE_ADMIN_TOKEN: 'bgt_hunter2' }, 'BEAMGATE_ADMIN_TOKEN is not'],
])('serve refuses %j %j', async (args, env, words) => {
  const { code, stderr } = await beamgate(['serve', ...args], { env, cwd: temporaryDirectory() });
  expect([code, stderr]).toEqual([2, expect.stringContaining(words)]);
  expect(stderr).not.toContain('hunter2');
});

test('serve refuses a certificate that no handshake would work with', async () => {
  const cwd = temporaryDirectory();
  const [one, other] = [await certificate('one'), await certificate('other')];
  writeFileSync(join(cwd, 'tls.key'), one.key);
  for (const [cert, words] of [
    ['', 'both in PEM'],
    [other.cert, 'the key is not that of the certificate'],
  ]) {
    writeFileSync(join(cwd, 'tls.crt'), cert);
    const args = ['serve', '--port', '0', '--tls-cert', 'tls.crt', '--tls-key', 'tls.key'];
    expect(await beamgate(args, { cwd })).toMatchObject({
      code: 2,
      stderr: expect.stringContaining(words),
    });
  }
});

test('a renewed certificate is served at once, and idle connections outlast 600 s', async () => {
  const home = await sqliteHome();
  const [certFile, keyFile] = ['tls.crt', 'tls.key'].map((name) => join(home.data, name));
  const [old, renewed] = [await certificate('old'), await certificate('renewed')];
  writeFileSync(certFile, old.cert);
  writeFileSync(keyFile, old.key);
  const server = await serveApart(home, ['--tls-cert', certFile, '--tls-key', keyFile]);
  async function ask() {
    const { hostname: host, port } = new URL(server.url);
    const socket = connect({ host, port: Number(port), ca: [old.cert, renewed.cert] });
    socket.write('GET /healthz HTTP/1.1\r\nHost: any\r\n\r\n');
    const [answer] = await once(socket, 'data');
    const { subject } = new X509Certificate(socket.getPeerCertificate().raw);
    socket.destroy();
    return `${subject}\n${answer}`;
  }
  expect(await ask()).toMatch(/^CN=old.*Keep-Alive: timeout=620/s);

  writeFileSync(certFile, '');
  await expect.poll(server.log).toContain('cannot use the changed certificate');
  expect(await ask()).toMatch(/^CN=old/);
  writeFileSync(certFile, renewed.cert);
  writeFileSync(keyFile, renewed.key);
  await expect.poll(ask).toMatch(/^CN=renewed/);
});

test.each([
  [413, 'text/html', 2, 'refused the request as too large'],
  [413, 'application/json', 2, 'refused the request as too large'],
  [504, 'application/json', 3, 'stopped waiting for its answer'],
])("a proxy's HTTP %i in %s is reported as that", async (status, type, code, words) => {
  const proxy = createServer((_, response) =>
    response.writeHead(status, { 'content-type': type }).end('{"message": "no"}'),
  );
  await once(proxy.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void proxy.close());
  const env = { BEAMGATE_URL: `http://127.0.0.1:${proxy.address().port}`, BEAMGATE_TOKEN: 'any' };
  expect(await beamgate(['history'], { env })).toMatchObject({
    code,
    stderr: expect.stringContaining(`error: a proxy in front of the server ${words}`),
  });
});
