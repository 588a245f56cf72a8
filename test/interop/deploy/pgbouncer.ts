import { once } from 'node:events';
import { chmodSync, writeFileSync } from 'node:fs';
import { connect } from 'node:net';
import { join } from 'node:path';
import { freePort, LOOPBACK } from '../../../src/sandbox/index.ts';
import { certificate } from '../../oidc/conformance/world.ts';
import { atEnd, sharedPostgres, temporaryDirectory } from '../../store/databases.ts';
import { Service } from '../tools.ts';

/** A new database behind PgBouncer, which asks for a password and offers TLS. All else is its default. */
export async function startPgBouncer() {
  const direct = new URL(await (await sharedPostgres()).createDatabase());
  const [dir, port, password] = [temporaryDirectory(), await freePort(), 'behind-the-bouncer'];
  const { key, cert } = await certificate('pgbouncer');
  const files = {
    'tls.key': key,
    'ca.crt': cert,
    users: `"beamgate" "${password}"`,
    'pgbouncer.ini': `
[databases]
* = host=${LOOPBACK} port=${direct.port}
[pgbouncer]
listen_addr = ${LOOPBACK}
listen_port = ${port}
unix_socket_dir =
auth_file = users
client_tls_sslmode = allow
client_tls_key_file = tls.key
client_tls_cert_file = ca.crt
`,
  };
  for (const [name, text] of Object.entries(files)) writeFileSync(join(dir, name), text);
  chmodSync(dir, 0o755);

  const user = process.getuid?.() === 0 ? ['--user', 'nobody'] : [];
  const bouncer = new Service(['pgbouncer', ...user, 'pgbouncer.ini'], dir, async () => {
    const socket = connect(port, LOOPBACK);
    return Boolean(await once(socket, 'connect').finally(() => socket.destroy()));
  });
  atEnd(() => bouncer.kill());
  await bouncer.start();
  return {
    url: `postgres://beamgate@${LOOPBACK}:${port}${direct.pathname}`,
    password,
    cert,
    caFile: join(dir, 'ca.crt'),
    bouncer,
  };
}
