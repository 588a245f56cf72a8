import { ACCESS_TYPES, type Access, type AccessMask, maskOf, withImplied } from './access.ts';
import type { Policy, PolicySet, Revocation, ServiceState } from './model.ts';
import { OPERATIONS, type Operation, SYSTEM_TOPICS } from './operations.ts';
import { quote } from './problem.ts';
import { readResourcePattern } from './resource.ts';
import {
  type CompiledPolicy,
  type CompiledSubject,
  type Demand,
  type Rules,
  UNKNOWN_GROUPS,
} from './rules.ts';
import { readSubject } from './subject.ts';

const ALLOWED_BY = new Map(ACCESS_TYPES.map((type) => [type, maskOf(withImplied([type]))]));

/** What of a compiled policy depends on the others, since subjects are numbered across them. */
type Parties = Pick<CompiledPolicy, 'subjects' | 'exceptSubjects'>;

/** Resolves memberships and implied access. The state must be valid and in canonical form. */
export function compile(state: ServiceState): Rules {
  return compileWith(state, (policy, parties) => Object.assign(termsOf(policy), parties));
}

/** The same, with each policy in the form that `finish` gives it from the subjects so far. */
export function compileWith<T>(
  state: ServiceState,
  finish: (policy: Policy, parties: Parties, subjects: readonly CompiledSubject[]) => T,
): Omit<Rules, 'policies'> & { policies: T[] } {
  const subjects = new SubjectTable(state);
  const policies = state.policies
    .toSorted((a, b) => (a.name < b.name ? -1 : 1))
    .map((policy) => {
      const parties = {
        subjects: subjects.indexesOf(policy.subjects),
        exceptSubjects: policy.except?.subjects && subjects.indexesOf(policy.except.subjects),
      };
      return finish(policy, parties, subjects.entries);
    });
  return {
    mode: state.mode ?? 'enforce',
    tenantModes: state.tenantModes ?? {},
    revocations: state.revocations?.map(compileRevocation) ?? [],
    operations: Object.fromEntries([...OPERATIONS].map(([name, row]) => [name, demandOf(row)])),
    systemTopics: SYSTEM_TOPICS.map(split),
    subjects: subjects.entries,
    policies,
  };
}

function split(resource: string): string[] {
  if (!resource.includes('\\')) return resource.split('/');
  return readResourcePattern(resource).map((part) => part.source);
}

function demandOf({ on, needs, reach, blockedBy, open }: Operation): Demand {
  return {
    on,
    needs: maskOf(needs),
    reach,
    blockedBy: blockedBy && maskOf(blockedBy),
    open: open && { topic: split(open.topic), to: maskOf(open.to) },
  };
}

function compileRevocation(revocation: Revocation): Rules['revocations'][number] {
  return {
    user: revocation.user,
    token: revocation.kind === 'token' ? revocation.token : undefined,
    before: revocation.kind === 'issued-before' ? Date.parse(revocation.before) : undefined,
  };
}

function allowedBy(types: readonly Access[]): AccessMask {
  return types.reduce((mask, type) => mask | (ALLOWED_BY.get(type) ?? 0), 0);
}

function deniedBy(types: readonly (Access | 'all')[]): AccessMask {
  return maskOf(types.every((type) => type !== 'all') ? types : ACCESS_TYPES);
}

/** All of a compiled policy that follows from the policy alone. */
export function termsOf(policy: Policy): Omit<CompiledPolicy, keyof Parties> {
  const { allow = [], deny, except, validFrom, validUntil } = policy;
  return {
    name: policy.name,
    deny: deny && true,
    disabled: policy.enabled === false || undefined,
    access: deny ? deniedBy(deny) : allowedBy(allow),
    resources: policy.resources?.map(split),
    clusters: policy.clusters,
    subscriptions: policy.subscriptions,
    addresses: policy.addresses,
    from: validFrom ? Date.parse(validFrom) : undefined,
    until: validUntil ? Date.parse(validUntil) : undefined,
    exceptResources: except?.resources?.map(split),
    exceptAddresses: except?.addresses,
  };
}

function ascending(indexes: readonly number[]): number[] {
  return [...new Set(indexes)].sort((a, b) => a - b);
}

/** Numbers the subjects that policies name. */
class SubjectTable {
  /** The agent knows the first by this name. */
  readonly entries: CompiledSubject[] = [{ name: 'unknown token groups' }];
  readonly #indexes = new Map<string, number[]>();
  readonly #set: PolicySet;

  constructor(set: PolicySet) {
    this.#set = set;
  }

  indexesOf(subjects: readonly string[]): number[] {
    const [only] = subjects;
    if (only && subjects.length === 1) return this.#resolve(only);
    return ascending(subjects.flatMap((subject) => this.#resolve(subject)));
  }

  #resolve(subject: string): number[] {
    let indexes = this.#indexes.get(subject);
    if (!indexes) {
      indexes = this.#add(subject);
      this.#indexes.set(subject, indexes);
    }
    return indexes;
  }

  /** A role refers to its groups rather than copying them, which keeps the snapshot linear. */
  #add(subject: string): number[] {
    const { kind, name } = readSubject(subject);
    if (kind === 'everyone') return this.#append({ name: subject, users: ['*'] });
    if (kind === 'user') return this.#append({ name: subject, users: [name] });
    if (kind === 'token-group') return this.#append({ name: subject, tokenGroups: [name] });

    const definitions = kind === 'group' ? this.#set.groups : this.#set.roles;
    const members = Object.hasOwn(definitions, name) ? definitions[name] : undefined;
    if (!members) throw new Error(`undefined ${kind} ${quote(name)}`);
    if (kind === 'group') return this.#append({ name: subject, users: members });

    const parsed = members.map(readSubject);
    const names = (wanted: string) => parsed.filter((s) => s.kind === wanted).map((s) => s.name);
    return ascending([
      ...this.#append({ name: subject, users: names('user'), tokenGroups: names('token-group') }),
      ...names('group').flatMap((group) => this.#resolve(`group:${group}`)),
    ]);
  }

  #append(entry: CompiledSubject): number[] {
    const index = this.entries.push(entry) - 1;
    return entry.tokenGroups?.length ? [UNKNOWN_GROUPS, index] : [index];
  }
}
