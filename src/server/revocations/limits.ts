import type { Agent, ListedAgent } from '../../api/index.ts';
import { SILENT_LIMIT } from '../../api/silent-limit.ts';
import { formatTime, type Mode, quote, type Revocation } from '../../policy/index.ts';
import type { Sighting } from '../../store/audit/model.ts';
import { keptOrigin } from '../recovery/lineage.ts';

const NAMES_SHOWN = 5;

/** What is known of a service's brokers and clients. */
export interface Evidence {
  mode: Mode;
  /** The modes of the later snapshots that brokers keep, by id. */
  laterModes: ReadonlyMap<string | undefined, Mode | undefined>;
  agents: readonly ListedAgent[];
  sightings: readonly Sighting[];
}

/** Whose a revoked token is. */
export interface Holder {
  /** Whom it seems to name. Brokers may take the name from another claim. */
  claimed?: string;
  /** The user that brokers know it as. */
  known?: string;
}

/** Says where a revocation, made in some revision, leaves access open. */
export function limitsOf(
  { value: revocation, revision }: { value: Revocation; revision: number },
  { mode, laterModes, agents: listed, sightings }: Evidence,
  { claimed, known }: Holder = {},
): string[] {
  const { kind, user } = revocation;
  const agents = listed.filter((it): it is Agent => !['unguarded', 'stopped'].includes(it.status));
  const isOfToken = (it: Sighting) => kind === 'token' && it.token === revocation.token;
  const own = sightings.filter((it) => isOfToken(it) || it.user === user);
  const users = new Set(
    [user, known ?? claimed, ...own.map((it) => it.user)].flatMap((it) => it ?? []),
  );
  const others = own.filter((it) => kind !== 'user' && it.way === 'other-credential');
  const remedy = known ? `revoke it with its user, ${quote(known)}` : 'name its user too';

  return [
    mode === 'off' && 'the service is in mode `off`, in which revocations do not apply',
    where(
      agents.filter(({ snapshot }) => snapshot && laterModes.get(keptOrigin(snapshot)) === 'off'),
      (names) =>
        `the later snapshot on ${names} is in mode \`off\`, in which revocations do not apply`,
    ),
    ...[...users].flatMap((name) => exemptions(name, agents)),
    others.length > 0 &&
      `${quote(user ?? '')} also signs in without a token, such as by certificate (last seen ${formatTime(lastOf(others))}); only revoking the user stops that`,
    kind !== 'user' &&
      own.some((it) => it.way === 'unrecorded') &&
      `an earlier agent did not record whether ${quote(user ?? '')} signs in with a token; if not, only revoking the user stops it`,
    kind === 'token' &&
      (user === undefined || user !== (known ?? user)) &&
      where(
        agents.filter((agent) => agent.proxyHidesTokens),
        (names) => `behind a proxy, ${names} cannot see which token a client has: ${remedy}`,
      ),
    where(
      listed.filter((it) => it.status === 'unguarded'),
      (names) => `no agent guards ${names}`,
    ),
    where(
      agents.filter((it) => it.status === 'outdated'),
      (names) => `the agent on ${names} is too old to be relied on`,
    ),
    where(
      agents.filter((it) => it.status === 'silent' && (it.snapshot?.revision ?? 0) < revision),
      (names) => `${SILENT_LIMIT} ${names}`,
    ),
  ].filter((sentence) => sentence !== false);
}

function exemptions(user: string, agents: readonly Agent[]): (string | false)[] {
  const isProxy = (agent: Agent) => agent.proxyRoles.includes(user);
  return [
    where(
      agents.filter((agent) => agent.superUserRoles.includes(user) && !isProxy(agent)),
      (names) =>
        `${quote(user)} is in \`superUserRoles\` on ${names}, where no revocation reaches it`,
    ),
    where(
      agents.filter(isProxy),
      (names) =>
        `${quote(user)} is in \`proxyRoles\` on ${names}, where it can still speak for any client`,
    ),
  ];
}

function lastOf(sightings: readonly Sighting[]): number {
  return sightings.reduce((last, { lastTime }) => Math.max(last, lastTime), 0);
}

function where(brokers: readonly ListedAgent[], sentence: (names: string) => string) {
  const names = brokers.slice(0, NAMES_SHOWN).map((broker) => broker.instance);
  const more = brokers.length > NAMES_SHOWN ? ` and ${brokers.length - NAMES_SHOWN} more` : '';
  return brokers.length > 0 && sentence(names.join(', ') + more);
}
