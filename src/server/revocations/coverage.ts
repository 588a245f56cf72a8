import type { Doubts, Revoked } from '../../api/index.ts';
import type { Contents } from '../../changes/index.ts';
import { type PolicySet, quote, type Revocation, subjectsListing } from '../../policy/index.ts';
import type { JobStore } from '../../store/job-store.ts';
import type { ServiceRow } from '../../store/services.ts';
import type { Store } from '../../store/store.ts';
import { agentsOf } from '../agents/status.ts';
import { type Evidence, type Holder, limitsOf } from './limits.ts';

/** What the brokers have reported that bears on these revocations. */
export async function evidenceFor(
  store: Store | JobStore,
  service: ServiceRow,
  contents: Contents,
  revocations: readonly Revocation[],
): Promise<Evidence> {
  const [agents, laterModes, sightings] = await Promise.all([
    agentsOf(store, service),
    store.laterSnapshots.modes(service.id),
    store.audit.sightings({
      serviceId: service.id,
      user: revocations.flatMap(({ user }) => user ?? []),
      token: revocations.flatMap((it) => (it.kind === 'token' ? it.token : [])),
    }),
  ]);
  return { mode: contents.modes.mode, laterModes, agents, sightings };
}

/** What a new revocation does not reach. */
export async function coverageOf(
  store: Store,
  service: ServiceRow,
  made: { value: Revocation; revision: number },
  claimed?: string,
): Promise<Pick<Revoked, 'limits' | 'warnings'>> {
  const { user } = made.value;
  const contents = await store.revocationsAndModes.latest(service.id);
  const [evidence, last] = await Promise.all([
    evidenceFor(store, service, contents, [made.value]),
    user === undefined ? undefined : lastEvent(store, service, { user, allowed: true }),
  ]);
  const isCalled = evidence.agents.some(({ status }) => status !== 'stopped');
  const warnings = isCalled ? [] : ['no broker has an agent that calls, so none enforces this yet'];
  const holder = await holderOf(store, service, made.value, claimed, evidence);
  if (user === undefined) return { limits: limitsOf(made, evidence, holder), warnings };

  const isKnown = evidence.sightings.some((it) => it.way === 'other-credential');
  // Events that an earlier version stored have left no sighting.
  const sightings = evidence.sightings.concat(
    last && !last.token && !isKnown ? { ...last, user, token: null, way: 'unrecorded' } : [],
  );
  return { limits: limitsOf(made, { ...evidence, sightings }, holder), warnings };
}

async function holderOf(
  store: Store,
  service: ServiceRow,
  revocation: Revocation,
  claimed: string | undefined,
  { agents }: Evidence,
): Promise<Holder> {
  // The search is costly, and only behind such a proxy does a revoked token need the right user.
  const isHidden = agents.some((it) => it.status !== 'unguarded' && it.proxyHidesTokens);
  if (revocation.kind !== 'token' || !isHidden) return { claimed };
  const seen =
    (await store.audit.eventWithToken({ serviceId: service.id, token: revocation.token })) ??
    (claimed === undefined ? undefined : await lastEvent(store, service, { user: claimed }));
  return { claimed, known: seen?.user ?? undefined };
}

/** The signs that a revocation was typed wrongly. Finding them reads every policy. */
export async function doubtsAbout(
  store: JobStore,
  service: ServiceRow,
  contents: Contents,
  revocation: Revocation,
): Promise<Doubts> {
  const { user } = revocation;
  if (revocation.kind !== 'token')
    return { user: await doubtAbout(store, service, contents, user) };
  const seen = await store.audit.eventWithToken({ serviceId: service.id, token: revocation.token });
  const holder = seen?.user;
  return {
    token: seen ? undefined : 'no recent event has this token id: check that it is the right one',
    user:
      user && holder && holder !== user
        ? `brokers know this token as ${quote(holder)}, not as ${quote(user)}: undo this, and revoke it with that user`
        : await doubtAbout(store, service, contents, user),
  };
}

async function doubtAbout(store: JobStore, service: ServiceRow, contents: Contents, user?: string) {
  if (user === undefined) return undefined;
  if ((await lastEvent(store, service, { user })) || names(contents.state, user)) return undefined;
  return `no broker has seen ${quote(user)} and no policy names it: check the spelling`;
}

async function lastEvent(
  store: Store | JobStore,
  service: ServiceRow,
  filter: { user: string; allowed?: true },
) {
  return (
    await store.audit.search({ serviceId: service.id, tenants: 'all', ...filter, limit: 1 })
  )[0];
}

/** Whether a policy has the user's name, or a pattern for it other than `*`. */
function names(set: PolicySet, user: string): boolean {
  // A pattern that was typed in place of a name would match itself.
  const isPattern = /[*?]/.test(user);
  const lists = subjectsListing(set, (it) =>
    isPattern ? it.literal === user : !it.matchesAll && it.matches(user, user),
  );
  return set.policies.some((it) => it.subjects.some(lists) || it.except?.subjects?.some(lists));
}
