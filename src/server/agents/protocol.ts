// The routes that agents call. docs/reference/protocol.md is their contract.

import { SNAPSHOT_TYPE } from '../../api/snapshots.ts';
import { Refusal } from '../../changes/index.ts';
import { type AgentPass, fitsToken } from '../../store/agent-tokens.ts';
import type { AgentReport } from '../../store/agents.ts';
import { OWN } from '../../store/parts.ts';
import { admitAgent } from '../access/authenticator.ts';
import type { Caller } from '../access/caller.ts';
import type { Call, Handlers } from '../handlers.ts';
import { tasksFor } from '../jobs/exchange.ts';
import { originFor, originForNewcomer, wouldTurnOff } from '../recovery/lineage.ts';
import { awaitOtherBrokers } from '../recovery/newcomers.ts';
import type { Snapshot } from '../snapshots/snapshot.ts';
import { noteLoss } from '../webhooks/alarms.ts';

/** How long after an answer an agent has to call again before it counts as silent. */
const GRACE_MS = 15_000;
/** The same after it hung up, which a stopping broker does, and a running one that has news. */
const HANG_UP_GRACE_MS = 3000;

export const protocolHandlers = {
  async sync(call) {
    const { store, stopping, request, reply } = call;
    const { pass } = request;
    const { waitMs, parts, ...said } = call.body;
    const seenAt = Date.now();
    const signal = call.hold(waitMs);
    const held = heldOf(pass, said);
    const isAhead = held && (await originFor(store, pass, held)) === undefined;
    const report = { ...said, ahead: isAhead || undefined };
    // A database that cannot be written, as on a full disk, must not keep a snapshot from a broker.
    const expectWithin = (milliseconds: number) =>
      store.agents
        .hear({ pass, report, seenAt, dueAt: Date.now() + milliseconds })
        .catch((error) => call.faults.note("cannot store the agents' reports", error));

    await expectWithin(waitMs + (report.stopping ? HANG_UP_GRACE_MS : GRACE_MS));
    if (!held) await awaitOtherBrokers(call, pass);
    const snapshot = await nextSnapshot(call, report, signal);
    if (reply.raw.destroyed && !stopping.aborted) await expectWithin(HANG_UP_GRACE_MS);
    if (!snapshot) return undefined;

    const news = snapshot.without(parts);
    reply.type(SNAPSHOT_TYPE);
    if (!/\bgzip\b/.test(request.headers['accept-encoding'] ?? '')) return news.text();
    reply.header('content-encoding', 'gzip');
    return news.gzipped();
  },

  async sendSnapshot(call) {
    const { pass } = call.request;
    // Until this is done no revocation reaches the broker, so it waits behind no owner's job.
    const caller: Caller = { name: `agents:${pass.id}`, role: 'administrator', assignments: [] };
    await tasksFor(call, call.reply, { caller, serviceId: pass.id })(
      'examineSnapshot',
      call.query.instance,
    );
  },

  async sendEvents({ store, metrics, faults, request: { pass, body } }) {
    if (!(body instanceof Uint8Array)) throw new Refusal('invalid', 'the batch is missing');
    const clusters = await store.agents.clusters(pass.id);
    const receipt = await store.audit.ingest({ serviceId: pass.id, body, clusters });
    metrics.received(pass.name, receipt);
    await noteLoss(store, pass.id, receipt.outcomes.lost).catch((error) =>
      faults.note('cannot tell webhooks of lost events', error),
    );
    return { stored: receipt.stored, malformed: receipt.malformed };
  },
} satisfies Partial<Handlers>;

/** The snapshot that an agent holds, unless that is of the service of an earlier token. */
function heldOf(pass: AgentPass, { snapshot }: AgentReport) {
  return (snapshot?.serviceId ?? pass.id) === pass.id ? snapshot : undefined;
}

/** The snapshot once it is not the one that the agent has, unless `signal` aborts first. */
async function nextSnapshot(
  { store, publisher, stopping, request }: Call<'sync'>,
  report: AgentReport,
  signal: AbortSignal,
): Promise<Snapshot | undefined> {
  const held = heldOf(request.pass, report);
  let wake = () => {};
  const unwatch = store.announcer.watch(request.pass.id, () => wake());
  signal.addEventListener('abort', () => wake());
  try {
    while (!stopping.aborted) {
      const woken = new Promise<void>((resolve) => {
        wake = resolve;
      });
      const pass = await admitAgent(store, request);
      const origin = await (held
        ? originFor(store, pass, held)
        : originForNewcomer(store, pass.id, pass.fingerprint));
      if (origin === undefined) {
        throw new Refusal('conflict', "the agent's snapshot is not in this server's history");
      }
      const isNewToRoot = !held || !fitsToken(held, pass);
      if (origin === OWN && isNewToRoot && (await wouldTurnOff(store, pass))) {
        throw new Refusal(
          'unavailable',
          "the server's state is in mode `off` and the brokers' is not; an administrator must first run `beamgate recover`",
        );
      }
      const snapshot = await publisher.snapshotFor(pass, origin, report);
      if (snapshot.issuedAt !== held?.issuedAt || !fitsToken(held, pass)) return snapshot;
      if (signal.aborted) break;
      await woken;
    }
    return undefined;
  } finally {
    unwatch();
  }
}
