import type { Revoked } from '../../api/index.ts';
import type { Contents } from '../../changes/index.ts';
import { type PolicySet, quote, type Revocation, subjectsListing } from '../../policy/index.ts';
import type { ServiceRow } from '../../store/services.ts';
import type { Store } from '../../store/store.ts';
import { agentsOf } from '../agents/status.ts';
import { type Evidence, limitsOf } from './limits.ts';

/** What the brokers have reported that bears on these revocations. */
export async function evidenceFor(
  store: Store,
  service: ServiceRow,
  contents: Contents,
  revocations: readonly Revocation[],
): Promise<Evidence> {
  const [agents, sightings] = await Promise.all([
    agentsOf(store, service),
    store.audit.sightings({
      serviceId: service.id,
      user: revocations.flatMap(({ user }) => user ?? []),
      token: revocations.flatMap((it) => (it.kind === 'token' ? it.token : [])),
    }),
  ]);
  return { mode: contents.modes.mode, agents, sightings };
}

/** What a new revocation does not reach, and the signs that it may be meant for somebody else. */
export async function coverageOf(
  store: Store,
  service: ServiceRow,
  made: { value: Revocation; revision: number },
  holder?: string,
): Promise<Pick<Revoked, 'limits' | 'warnings'>> {
  const { user } = made.value;
  const contents = await store.revisions.contents(service);
  const evidence = await evidenceFor(store, service, contents, [made.value]);
  const isCalled = evidence.agents.some(({ status }) => status !== 'stopped');
  const warnings = isCalled ? [] : ['no broker has an agent that calls, so none enforces this yet'];
  // With no `holder`, the id was typed, and not worked out from the token.
  const typed = made.value.kind === 'token' && holder === undefined ? made.value.token : undefined;
  if (typed && !(await store.audit.wasTokenSeen({ serviceId: service.id, token: typed }))) {
    warnings.push('no recent event has this token id: check that it is the right one');
  }
  if (user === undefined) return { limits: limitsOf(made, evidence, holder), warnings };

  const lastEvent = async (allowed?: true) =>
    (
      await store.audit.search({ serviceId: service.id, tenants: 'all', user, allowed, limit: 1 })
    )[0];
  const last = await lastEvent(true);
  if (!last && !names(contents.state, user) && !(await lastEvent())) {
    warnings.push(`no broker has seen ${quote(user)} and no policy names it: check the spelling`);
  }
  const isKnown = evidence.sightings.some((it) => it.way === 'other-credential');
  // Events that an earlier version stored have left no sighting.
  const sightings = evidence.sightings.concat(
    last && !last.token && !isKnown ? { ...last, user, token: null, way: 'unrecorded' } : [],
  );
  return { limits: limitsOf(made, { ...evidence, sightings }), warnings };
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
