import type { FastifyRequest } from 'fastify';
import { z } from 'zod';
import type { AgentReport } from '../../store/agents.ts';
import { Refusal } from '../../store/refusal.ts';
import { AGENTS } from '../access/audience.ts';
import { admitAgent } from '../access/doorkeeper.ts';
import type { Api, Context } from '../context.ts';
import { hold } from '../hold.ts';
import { SNAPSHOT_TYPE, type Snapshot } from '../snapshots/snapshot.ts';
import { syncSchema } from './schemas.ts';

/** How long after an answer an agent has to call again before it counts as silent. */
const GRACE_MS = 15_000;
/** The same after it hung up, which a stopping broker does, and a running one that has news. */
const HANG_UP_GRACE_MS = 3000;

const BATCH_BYTES = 8 * 1024 * 1024;

/** The routes that agents call. docs/protocol.md is their contract. */
export function protocolRoutes(api: Api, context: Context): void {
  const { store, publisher, metrics, stopping } = context;

  /** The snapshot once it is not the one that the agent has, unless `signal` aborts first. */
  async function nextSnapshot(
    request: FastifyRequest,
    report: AgentReport,
    signal: AbortSignal,
  ): Promise<Snapshot | undefined> {
    let wake = () => {};
    const unwatch = store.announcer.watch(request.pass.id, () => wake());
    signal.addEventListener('abort', () => wake());
    try {
      while (!stopping.aborted) {
        const woken = new Promise<void>((resolve) => {
          wake = resolve;
        });
        const snapshot = await publisher.snapshotFor(await admitAgent(store, request), report);
        if (snapshot.issuedAt !== report.snapshot?.issuedAt) return snapshot;
        if (signal.aborted) break;
        await woken;
      }
      return undefined;
    } finally {
      unwatch();
    }
  }

  api.post('/agent/sync', {
    config: AGENTS,
    schema: { summary: 'Report status, and wait for a newer snapshot', body: syncSchema },
    handler: async (request, reply) => {
      const { waitMs, parts, ...report } = request.body;
      const { pass } = request;
      const seenAt = Date.now();
      const expectWithin = (milliseconds: number) =>
        store.agents.hear({ pass, report, seenAt, dueAt: Date.now() + milliseconds });

      const signal = hold(reply, waitMs, stopping);
      await expectWithin(waitMs + (report.stopping ? HANG_UP_GRACE_MS : GRACE_MS));
      const snapshot = await nextSnapshot(request, report, signal);
      if (reply.raw.destroyed && !stopping.aborted) await expectWithin(HANG_UP_GRACE_MS);
      if (!snapshot) return reply.code(204).send();

      const news = snapshot.without(parts);
      reply.type(SNAPSHOT_TYPE);
      if (!/\bgzip\b/.test(request.headers['accept-encoding'] ?? '')) return news.bytes();
      reply.header('content-encoding', 'gzip');
      return news.gzipped();
    },
  });

  void api.register(async (raw: Api) => {
    // The audit thread parses the batch, so that a flood of events costs this one next to nothing.
    raw.removeAllContentTypeParsers();
    raw.addContentTypeParser('application/json', { parseAs: 'buffer' }, (_, body, done) =>
      done(null, body),
    );
    raw.post('/agent/events', {
      config: AGENTS,
      bodyLimit: BATCH_BYTES,
      schema: {
        summary: 'Store a batch of access events, exactly once',
        response: { 200: z.object({ stored: z.int(), malformed: z.int() }) },
      },
      handler: async ({ pass, body }) => {
        if (!(body instanceof Uint8Array)) throw new Refusal('invalid', 'the batch is missing');
        const oldest = Date.now() - context.retention;
        const receipt = await store.audit.ingest({ serviceId: pass.id, body, oldest });
        metrics.received(pass.name, receipt);
        return { stored: receipt.stored, malformed: receipt.malformed };
      },
    });
  });
}
