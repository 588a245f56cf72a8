// Where the snapshot that an agent holds comes from. See "After a restore" in docs/reference/protocol.md.

import type { AgentPass } from '../../store/agent-tokens.ts';
import type { AgentReport } from '../../store/agents.ts';
import type { LaterSnapshot } from '../../store/later-snapshots.ts';
import { OWN } from '../../store/parts.ts';
import { hashOf } from '../../store/secrets.ts';
import type { ServiceRow } from '../../store/services.ts';
import type { Store } from '../../store/store.ts';

type Held = Pick<NonNullable<AgentReport['snapshot']>, 'revision' | 'revisionId' | 'issuedAt'>;

/** A head's `revisionId`: the server's revision, and then the later snapshot whose parts it has. */
export function revisionIdOf(own: string, origin: string): string {
  return origin === OWN ? own : `${own}/${origin}`;
}

export function keepsLaterParts({ revisionId = '' }: Held): boolean {
  return revisionId.includes('/');
}

/** The id of the later snapshot whose parts an agent has, if any. */
export function keptOrigin({ revisionId }: Held): string | undefined {
  return revisionId?.split('/')[1];
}

/** The id under which a snapshot is noted, if this server's history lacks it. */
export function laterIdOf({ revisionId, issuedAt }: Held): string {
  return hashOf(revisionId ?? String(issuedAt)).slice(0, 16);
}

/**
 * Whose parts an agent gets next: the server's own, or those of a later snapshot. Nobody's, while
 * it holds one that the server has neither made nor examined, since that may close more.
 */
export async function originFor(store: Store, service: AgentPass, held: Held) {
  const [revisionId, kept] = held.revisionId?.split('/') ?? [];
  const isOwn =
    revisionId === service.revisionId ||
    (await store.services.hasMade(service.id, { ...held, revisionId }));
  if (isOwn && kept === undefined) return OWN;

  const ids = [laterIdOf(held), isOwn && kept];
  const later = (await store.laterSnapshots.list(service.id)).find(({ id }) => ids.includes(id));
  return later && (isInForce(later, service.fingerprint) ? later.id : OWN);
}

/** The same for a broker that has no snapshot: it starts where the others are. */
export async function originForNewcomer(store: Store, serviceId: string, fingerprint: string) {
  const all = await store.laterSnapshots.list(serviceId);
  return all.find((later) => isInForce(later, fingerprint))?.id ?? OWN;
}

/**
 * Whether the server's own state would take a broker to mode `off` before anybody has chosen that.
 * No revocation applies in that mode, so a broker misses none by waiting for the choice.
 */
export async function wouldTurnOff(store: Store, service: ServiceRow): Promise<boolean> {
  const later = [...(await store.laterSnapshots.modes(service.id)).values()];
  if (later.every((mode) => mode === 'off')) return false;
  return (await store.revocationsAndModes.contents(service)).modes.mode === 'off';
}

/** A retired root may have leaked, so what it signed is never signed anew under another. */
function isInForce({ settledAt, fingerprint }: LaterSnapshot, root: string): boolean {
  return settledAt === null && fingerprint === root;
}
