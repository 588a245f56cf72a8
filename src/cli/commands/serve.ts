import { byteSize } from '../byte-size.ts';
import { certificateFiles } from '../certificate.ts';
import { commandGroup, DEFAULT_PORT, readUrl } from '../connection.ts';
import { Failure } from '../failure.ts';
import { homeOptions, readHome } from '../home.ts';
import { repeated } from '../options.ts';
import { note, print } from '../output.ts';
import { readPulsarSettings } from '../pulsar-settings.ts';
import { wholeNumber } from '../values.ts';

const STOP_DEADLINE_MS = 15_000;

interface Options {
  host: string;
  port: number;
  auditDays: number;
  jobSeconds?: number;
  jobMemory?: number;
  auditSize?: number;
  diskReserve?: number;
  tlsCert?: string;
  tlsKey?: string;
  trustProxy?: string[];
  resetAdminToken?: boolean;
  publicUrl?: string;
  oidcConfig?: string;
  oidcClientId?: string;
  oidcScope?: string;
}

const command = homeOptions(
  commandGroup(
    'serve',
    'Run the server',
    'beamgate serve --data /var/lib/beamgate',
    'beamgate serve --host 0.0.0.0 --database postgres://beamgate@db.example.com/beamgate',
  ),
)
  .helpGroup('Get started:')
  .option('--host <address>', 'where to listen', '127.0.0.1')
  .option('--port <n>', 'the port; 0 takes a free one', wholeNumber(0, 65_535), DEFAULT_PORT)
  .option('--audit-days <n>', 'how long access events are kept', wholeNumber(1, 3660), 90)
  .option(
    '--audit-size <size>',
    'the most room that they take, at least 16MiB (default: 20GiB)',
    byteSize('16MiB'),
  )
  .option(
    '--disk-reserve <size>',
    "the room that they leave free on SQLite's disk, at least 1MiB (default: 512MiB, or a quarter of a small disk)",
    byteSize('1MiB'),
  )
  .option(
    '--job-seconds <n>',
    "the time for one job; five times that for an administrator's (default: 60)",
    wholeNumber(1, 86_400),
  )
  .option(
    '--job-memory <n>',
    'the heap of each process that runs jobs, in MiB, at least 128 (default: 1024)',
    wholeNumber(128, 65_536),
  )
  .option('--tls-cert <file>', 'serve HTTPS with this certificate chain')
  .option('--tls-key <file>', 'and this key')
  .option('--trust-proxy <range>', "believe this reverse proxy's X-Forwarded-* headers", repeated)
  .option('--public-url <url>', 'the address, without a path, at which browsers reach it')
  .option('--oidc-config <file>', "accept OIDC tokens under these `openID` settings, as a broker's")
  .option(
    '--oidc-client-id <id>',
    "the console's client; its secret goes in BEAMGATE_OIDC_CLIENT_SECRET",
  )
  .option('--oidc-scope <scopes>', 'what the console asks for (default: openid profile email)')
  .option(
    '--reset-admin-token',
    'revoke the admin token, and write a new one or take BEAMGATE_ADMIN_TOKEN',
  )
  .action(serve);

export default command;

async function serve(options: Options): Promise<void> {
  const home = readHome(command);
  const tls = certificateFiles(options);
  const oidc = await readOidc(options);
  const publicUrl = options.publicUrl && readOrigin(options.publicUrl);
  const adminToken = readAdminToken();
  const [{ pino }, { startServer }, { adminTokenPath }] = await Promise.all([
    import('pino'),
    import('../../server/index.ts'),
    import('../../server/home.ts'),
  ]);
  const log = pino({ timestamp: pino.stdTimeFunctions.isoTime }, process.stderr);
  const stopRequested = new Promise((resolve) => {
    process.once('SIGINT', resolve).once('SIGTERM', resolve);
  });
  const settings = { ...options, ...home, tls: tls?.read(), oidc, publicUrl, adminToken, log };
  const server = await startServer(settings).catch((error) => {
    const hint = error.code === 'EADDRINUSE' ? 'choose another `--port`' : error.hint;
    throw new Failure(`cannot start: ${error.message || error.code}`, { hint });
  });
  tls?.follow(server.useCertificate, log);
  if (server.wroteAdminToken) note(`The admin token is in ${adminTokenPath(home.data)}`);
  print(`Beamgate is listening on ${server.url}`);
  await stopRequested;
  // `process.exit` would wait for a thread that hangs on its disk or its database.
  setTimeout(() => {
    log.fatal('the server did not stop in time');
    process.kill(process.pid, 'SIGKILL');
  }, STOP_DEADLINE_MS).unref();
  await server.close();
}

function readOrigin(text: string): string {
  const { origin, href } = readUrl(text);
  if (href === `${origin}/`) return origin;
  throw new Failure('`--public-url` cannot have a path, a query or a fragment', {
    hint: 'the console is served only at the root, so give Beamgate a host name of its own',
  });
}

function readAdminToken(): string | undefined {
  const token = process.env.BEAMGATE_ADMIN_TOKEN?.trim() || undefined;
  if (token === undefined || /^bgt_[\w-]{43,}$/.test(token)) return token;
  throw new Failure('BEAMGATE_ADMIN_TOKEN is not `bgt_` and 43 or more random letters or digits', {
    hint: 'make one with `echo bgt_$(openssl rand -hex 32)`',
  });
}

async function readOidc({ oidcConfig: file, oidcClientId: id, oidcScope: scope }: Options) {
  if (!file) {
    if (id) throw new Failure('`--oidc-client-id` needs `--oidc-config`, which names the issuer');
    return undefined;
  }
  const { parseOidcSettings, SettingError } = await import('../../oidc/index.ts');
  const secret = process.env.BEAMGATE_OIDC_CLIENT_SECRET?.trim() || undefined;
  try {
    const settings = parseOidcSettings(readPulsarSettings(file).pluginProperties);
    return { settings, client: id ? { id, secret, scope } : undefined };
  } catch (error) {
    if (!(error instanceof SettingError)) throw error;
    throw new Failure(`${file}: ${error.message}`, { hint: error.hint });
  }
}
