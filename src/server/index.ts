import { setMaxListeners } from 'node:events';
import type { AddressInfo } from 'node:net';
import { Server as TlsServer } from 'node:tls';
import { type Logger, pino } from 'pino';
import { newApiSecret } from '../store/api-tokens.ts';
import { DAY } from '../store/audit/schema.ts';
import { openStore } from '../store/store.ts';
import { buildApp, type Certificate, type HttpOptions } from './app.ts';
import { startChores } from './chores.ts';
import type { Context } from './context.ts';
import { Faults } from './health/faults.ts';
import { Metrics } from './health/metrics.ts';
import { type Home, loadSecretKey, locationOf, writeAdminToken } from './home.ts';
import { type JobLimits, Jobs } from './jobs/jobs.ts';
import { Queues } from './queues.ts';
import { Publisher } from './snapshots/publisher.ts';
import { Courier } from './webhooks/courier.ts';

/** How long a stopping server lets requests finish. A reader that is stuck would never let it end. */
const LAST_ANSWERS_MS = 5000;

export interface ServerOptions extends Home, HttpOptions, JobLimits {
  /** By default 127.0.0.1. */
  host?: string;
  /** By default any free one. */
  port?: number;
  /** How long access events are kept; by default 90. */
  auditDays?: number;
  /** The most bytes that they may take; by default 20 GiB. */
  auditSize?: number;
  /** On SQLite, the bytes of the disk that they leave free; by default 512 MiB, less if it is small. */
  diskReserve?: number;
  /** What a new admin token is to be. Without it, one is made and written to `admin.token`. */
  adminToken?: string;
  /** Revoke the admin token and issue a new one. */
  resetAdminToken?: boolean;
  /** By default nothing is logged. */
  log?: Logger;
}

export interface Server {
  url: string;
  /** Whether this start wrote `admin.token`. */
  wroteAdminToken: boolean;
  /** Serves new connections with this certificate. */
  useCertificate(tls: Certificate): void;
  close(): Promise<void>;
}

export async function startServer(options: ServerOptions): Promise<Server> {
  const { data, host = '127.0.0.1', port = 0, auditDays = 90 } = options;
  const { adminToken, resetAdminToken = false, log = pino({ enabled: false }) } = options;
  const retention = auditDays * DAY;
  const secretKey = await loadSecretKey(data, options.secretKey);
  const store = await openStore(locationOf(options), secretKey);
  const stop = new AbortController();
  setMaxListeners(0, stop.signal);
  const context: Context = {
    store,
    publisher: new Publisher(store),
    metrics: new Metrics(store),
    courier: new Courier(store, { log, stopping: stop.signal, publicUrl: options.publicUrl }),
    jobs: new Jobs(
      { location: store.location, secretKey, retention, openedAt: store.openedAt },
      store.announcer,
      options,
      log,
    ),
    queues: new Queues(1),
    faults: new Faults(log),
    startedAt: performance.now(),
    retention,
    stopping: stop.signal,
  };

  // Beside the first requests, since a large service takes seconds to read.
  context.jobs
    .warmUp()
    .catch((error) => stop.signal.aborted || log.warn({ err: error }, 'cannot read the services'));

  try {
    const token = adminToken ?? newApiSecret();
    const write = adminToken ? undefined : () => writeAdminToken(data, token);
    const isIssued = await store.apiTokens.issueAdmin(token, resetAdminToken, write);
    if (adminToken && !(await store.apiTokens.findUsable({ token }))) {
      log.warn('BEAMGATE_ADMIN_TOKEN is not in use; to use it, start with `--reset-admin-token`');
    }
    const app = await buildApp(context, log, options);
    const { auditSize: size = 20 * 2 ** 30, diskReserve: reserve } = options;
    void store.audit.keepWithin({ retention: context.retention, size, reserve }, log);
    await app.listen({ host, port });
    await store.audit.warmUp();
    startChores(context);
    const bound = app.server.address() as AddressInfo;
    const name = host.includes(':') ? `[${host}]` : host;
    return {
      url: `${options.tls ? 'https' : 'http'}://${name}:${bound.port}`,
      wroteAdminToken: isIssued && !adminToken,
      useCertificate(tls) {
        if (app.server instanceof TlsServer) app.server.setSecureContext(tls);
      },
      async close() {
        stop.abort();
        const deadline = setTimeout(() => app.server.closeAllConnections(), LAST_ANSWERS_MS);
        await app.close();
        clearTimeout(deadline);
        await context.jobs.close();
        await store.close();
      },
    };
  } catch (error) {
    stop.abort();
    await context.jobs.close();
    await store.close();
    throw error;
  }
}
