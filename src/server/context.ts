import type { FastifyInstance } from 'fastify';
import type { LimitFunction } from 'p-limit';
import type { Store } from '../store/store.ts';
import type { Metrics } from './health/metrics.ts';
import type { InsightThread } from './insight/thread.ts';
import type { Publisher } from './snapshots/publisher.ts';

export type Api = FastifyInstance;

/** The parts of a running server. */
export interface Context {
  store: Store;
  publisher: Publisher;
  metrics: Metrics;
  insight: InsightThread;
  /** Lines up the changes that have a `failOn`, which would otherwise outdate each other's impact. */
  gated: LimitFunction;
  /** How long access events are kept, in milliseconds. */
  retention: number;
  /** Aborts when the server begins to stop, which ends every held request. */
  stopping: AbortSignal;
}
