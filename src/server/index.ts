import { setMaxListeners } from 'node:events';
import type { AddressInfo } from 'node:net';
import pLimit from 'p-limit';
import { type Logger, pino } from 'pino';
import { DAY, HOUR } from '../store/audit/schema.ts';
import { openStore, type Store } from '../store/store.ts';
import { buildApp, type HttpOptions } from './app.ts';
import type { Context } from './context.ts';
import { Metrics } from './health/metrics.ts';
import { type Home, loadSecretKey, locationOf, writeAdminToken } from './home.ts';
import { InsightThread } from './insight/thread.ts';
import { Publisher } from './snapshots/publisher.ts';

/** Agents that have been silent for this long leave the list. */
const AGENTS_KEPT = 7 * DAY;

export interface ServerOptions extends Home, HttpOptions {
  /** By default 127.0.0.1. */
  host?: string;
  /** By default any free one. */
  port?: number;
  /** How long access events are kept; by default 90. */
  auditDays?: number;
  /** Revoke the admin token and write a new one. */
  resetAdminToken?: boolean;
  /** By default nothing is logged. */
  log?: Logger;
}

export interface Server {
  url: string;
  /** Whether this start wrote `admin.token`. */
  wroteAdminToken: boolean;
  close(): Promise<void>;
}

export async function startServer(options: ServerOptions): Promise<Server> {
  const { data, host = '127.0.0.1', port = 0, auditDays = 90 } = options;
  const { resetAdminToken = false, log = pino({ enabled: false }) } = options;
  const secretKey = await loadSecretKey(data, options.secretKey);
  const store = await openStore(locationOf(options), secretKey);
  const stop = new AbortController();
  setMaxListeners(0, stop.signal);
  const context: Context = {
    store,
    publisher: new Publisher(store),
    metrics: new Metrics(store),
    insight: new InsightThread(stop.signal),
    gated: pLimit(1),
    retention: auditDays * DAY,
    stopping: stop.signal,
  };

  try {
    const wroteAdminToken = await store.apiTokens.issueAdmin(resetAdminToken, (token) =>
      writeAdminToken(data, token),
    );
    const app = await buildApp(context, log, options);
    await app.listen({ host, port });
    const stopTidying = tidyHourly(store, context.retention, log);
    const bound = app.server.address() as AddressInfo;
    const name = host.includes(':') ? `[${host}]` : host;
    return {
      url: `${options.tls ? 'https' : 'http'}://${name}:${bound.port}`,
      wroteAdminToken,
      async close() {
        stop.abort();
        stopTidying();
        await app.close();
        await context.insight.close();
        await store.close();
      },
    };
  } catch (error) {
    await store.close();
    throw error;
  }
}

function tidyHourly(store: Store, retention: number, log: Logger): () => void {
  let isStopped = false;
  const tidy = () =>
    Promise.all([
      store.audit.prune(Date.now() - retention),
      store.agents.prune(Date.now() - AGENTS_KEPT),
    ]).catch((error) => isStopped || log.warn({ err: error }, 'pruning failed'));
  void tidy();
  const timer = setInterval(tidy, HOUR);
  return () => {
    isStopped = true;
    clearInterval(timer);
  };
}
