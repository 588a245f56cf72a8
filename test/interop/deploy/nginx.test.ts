import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { freePort, LOOPBACK } from '../../../src/sandbox/index.ts';
import { allow, beamgate, serve } from '../../server/fixture.ts';
import { atEnd, sqliteHome, temporaryDirectory } from '../../store/databases.ts';
import { Service } from '../tools.ts';
import { CHART, REQUIRED, render } from './helm.ts';

const server = await serve(await sqliteHome());

/** Applies about 10 MB of policies through nginx with these lines. */
async function applyThroughNginx(lines: string) {
  const [dir, port] = [temporaryDirectory(), await freePort()];
  const temporary = ['client_body', 'proxy', 'fastcgi', 'uwsgi', 'scgi'];
  writeFileSync(
    join(dir, 'nginx.conf'),
    `daemon off; master_process off; pid nginx.pid; events {}
    http {
      access_log off; ${temporary.map((name) => `${name}_temp_path ${name};`).join(' ')}
      server {
        listen ${LOOPBACK}:${port};
        location / { proxy_pass ${server.url}; proxy_http_version 1.1; ${lines} }
      }
    }`,
  );
  const url = `http://${LOOPBACK}:${port}`;
  const command = ['nginx', '-p', dir, '-c', 'nginx.conf', '-e', 'stderr'];
  const nginx = new Service(command, dir, async () => (await fetch(`${url}/healthz`)).ok);
  atEnd(() => nginx.kill());
  await nginx.start();

  const description = 'x'.repeat(4000);
  const policies = Array.from({ length: 2500 }, (_, n) => allow(`p${n}`, 'sales', { description }));
  return beamgate(['apply', '-f', '-', '--source', 'large', '--yes'], {
    env: { BEAMGATE_URL: url, BEAMGATE_TOKEN: server.token },
    input: JSON.stringify({ policies }),
  });
}

test("nginx's default limit of 1 MB is reported as that", async () => {
  expect(await applyThroughNginx('')).toMatchObject({
    code: 2,
    stderr: expect.stringContaining('refused the request as too large (HTTP 413)'),
  });
});

test("with the settings of the chart's ingress, the same apply passes", async () => {
  const { find } = await render([CHART], { ...REQUIRED, ingress: { enabled: true, host: 'any' } });
  const { annotations } = find('Ingress').metadata;
  const lines = Object.entries({
    client_max_body_size: 'proxy-body-size',
    proxy_read_timeout: 'proxy-read-timeout',
    proxy_send_timeout: 'proxy-send-timeout',
    proxy_request_buffering: 'proxy-request-buffering',
  }).map(([name, key]) => `${name} ${annotations[`nginx.ingress.kubernetes.io/${key}`]};`);
  expect(await applyThroughNginx(lines.join(' '))).toMatchObject({ code: 0 });
});
