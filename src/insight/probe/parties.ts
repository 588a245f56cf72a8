import {
  escapePattern,
  formatSubject,
  type Pattern,
  type Policy,
  readSubject,
  type ServiceState,
} from '../../policy/index.ts';
import { compareText, distinct } from '../grouping.ts';
import type { Inquiry } from '../inquiry.ts';
import type { Use } from '../model.ts';
import { Rosters } from '../rosters.ts';
import { SOME_USER, samplesSuffice } from './names.ts';

/** A client that stands for all whom the policies cannot tell from it. */
export interface Party {
  /** As a policy would name them: `everyone`, `user:alice`, `user:svc-*` or `token-group:eu`. */
  subject: string;
  user: string;
  /** What `user` is a sample of. */
  pattern?: Pattern;
  tokenGroups?: readonly string[];
  /** Its name is not the reader's to know, so `subject` is the group or role that it is in. */
  isMasked?: boolean;
}

/** Somebody whom nothing but `everyone` names. */
export const STRANGER: Party = { subject: 'everyone', user: SOME_USER };

export function partyOf(user: string, tokenGroups?: readonly string[]): Party {
  return { subject: `user:${escapePattern(user)}`, user, tokenGroups };
}

export function isNamed({ user }: Party): boolean {
  return !user.includes(SOME_USER);
}

/** Some policies of a service, by name, and recorded use that bears on them. */
export interface Scene {
  states: readonly ServiceState[];
  policies: ReadonlySet<string>;
  uses: readonly Use[];
}

/** Everybody whom a scene tells apart: `everyone`, patterns, token groups, then users by name. */
export function partiesIn({ states, policies, uses }: Scene, inquiry: Inquiry): Party[] {
  const { sees, broker } = inquiry.context;
  const parties = new Map<string, Party>([[STRANGER.subject, STRANGER]]);
  const patterns = new Map<string, Pattern>();
  const add = (party: Party, mask?: string) => {
    const key = mask ? JSON.stringify([mask, party.subject]) : party.subject;
    parties.set(key, mask ? { ...party, subject: mask, isMasked: true } : party);
  };

  for (const state of states) {
    const rosters = new Rosters(state);
    const shown = state.policies.filter((it) => policies.has(it.name) && (sees?.(it) ?? true));
    for (const subject of distinct(shown.flatMap(subjectsOf))) {
      const roster = rosters.of(subject);
      const mask = sees && ['group', 'role'].includes(readSubject(subject).kind) ? subject : '';
      for (const user of roster.users.values()) if (!user.matchesAll) add(sampleParty(user), mask);
      for (const pattern of roster.patterns) patterns.set(pattern.source, pattern);
      for (const name of roster.tokenGroups) {
        const subject = formatSubject({ kind: 'token-group', name });
        add({ subject, user: SOME_USER, tokenGroups: [name] }, mask);
      }
    }
  }

  for (const { user } of uses) add(partyOf(user));
  if (sees) {
    inquiry.note('owner');
  } else {
    const { superUserRoles = [], proxyRoles = [], anonymousUserRole } = broker;
    const revoked = states.flatMap((state) => state.revocations ?? []).map((it) => it.user);
    for (const user of [superUserRoles, proxyRoles, anonymousUserRole, revoked].flat()) {
      if (user) add(partyOf(user));
    }
  }
  if (!samplesSuffice([...patterns.values()])) inquiry.note('overlapping-patterns');
  return [...parties.values()].sort(
    (one, other) => rankOf(one) - rankOf(other) || compareText(one.subject, other.subject),
  );
}

export function subjectsOf({ subjects, except }: Policy): string[] {
  return except?.subjects ? [...subjects, ...except.subjects] : subjects;
}

function sampleParty(pattern: Pattern): Party {
  if (pattern.literal !== undefined) return partyOf(pattern.literal);
  return { subject: `user:${pattern.source}`, user: pattern.sample('', SOME_USER), pattern };
}

function rankOf(party: Party): number {
  if (party === STRANGER) return 0;
  return party.isMasked || !isNamed(party) ? 1 : 2;
}
