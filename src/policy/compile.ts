import { ACCESS_TYPES, type Access, type AccessMask, maskOf, withImplied } from './access.ts';
import {
  type CompiledPolicy,
  type CompiledService,
  type CompiledSubject,
  type Demand,
  UNKNOWN_GROUPS,
} from './compiled.ts';
import type { Policy, PolicySet, Revocation, ServiceState } from './model.ts';
import { OPERATIONS, type Operation, SYSTEM_TOPICS } from './operations.ts';
import { quote } from './problem.ts';
import { readResourcePattern } from './resource.ts';
import { readSubject, type Subject } from './subject.ts';

const ALLOWED_BY = new Map(ACCESS_TYPES.map((type) => [type, maskOf(withImplied([type]))]));

/** Resolves memberships and implied access. The state must be valid and in canonical form. */
export function compile(state: ServiceState): CompiledService {
  return {
    mode: state.mode ?? 'enforce',
    tenantModes: state.tenantModes ?? {},
    revocations: state.revocations?.map(compileRevocation) ?? [],
    operations: Object.fromEntries([...OPERATIONS].map(([name, row]) => [name, demandOf(row)])),
    systemTopics: SYSTEM_TOPICS.map(split),
    ...policyCompiler(state)(state.policies),
  };
}

/**
 * Compiles some of a set's policies at a time. All calls number their subjects in one list, so each
 * group and role is read once.
 */
export function policyCompiler(set: PolicySet) {
  const table = new SubjectTable(set);
  return (policies: readonly Policy[]): Pick<CompiledService, 'subjects' | 'policies'> => ({
    subjects: table.entries,
    policies: policies
      .toSorted((a, b) => (a.name < b.name ? -1 : 1))
      .map((policy) => compilePolicy(policy, table)),
  });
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

function compileRevocation(revocation: Revocation): CompiledService['revocations'][number] {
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

function compilePolicy(policy: Policy, subjects: SubjectTable): CompiledPolicy {
  const { allow = [], deny, except, validFrom, validUntil } = policy;
  return {
    name: policy.name,
    deny: deny && true,
    disabled: policy.enabled === false || undefined,
    access: deny ? deniedBy(deny) : allowedBy(allow),
    subjects: subjects.indexesOf(policy.subjects),
    resources: policy.resources?.map(split),
    clusters: policy.clusters,
    subscriptions: policy.subscriptions,
    addresses: policy.addresses,
    from: validFrom ? Date.parse(validFrom) : undefined,
    until: validUntil ? Date.parse(validUntil) : undefined,
    exceptSubjects: except?.subjects && subjects.indexesOf(except.subjects),
    exceptResources: except?.resources?.map(split),
    exceptAddresses: except?.addresses,
  };
}

function ascending(indexes: readonly number[]): number[] {
  return [...new Set(indexes)].sort((a, b) => a - b);
}

/** The users and token groups that a subject itself names. Those of a role's groups are theirs. */
export function defineSubject(subject: string, set: PolicySet): CompiledSubject {
  return readDefinition(subject, set).entry;
}

function readDefinition(
  subject: string,
  set: PolicySet,
): { entry: CompiledSubject; groups?: string[] } {
  const { kind, name } = readSubject(subject);
  if (kind === 'everyone') return { entry: { name: subject, users: ['*'] } };
  if (kind === 'user') return { entry: { name: subject, users: [name] } };
  // The agent takes a token group from this name as it stands, so it holds no escapes.
  if (kind === 'token-group') return { entry: { name: `${kind}:${name}`, tokenGroups: [name] } };
  if (kind === 'group') return { entry: { name: subject, users: membersOf(kind, name, set) } };

  const members = membersOf(kind, name, set).map(readSubject);
  const listed = (kind: Subject['kind']) =>
    members.flatMap((it) => (it.kind === kind ? it.name : []));
  return {
    entry: { name: subject, users: listed('user'), tokenGroups: listed('token-group') },
    groups: listed('group'),
  };
}

function membersOf(kind: 'group' | 'role', name: string, set: PolicySet): string[] {
  const definitions = kind === 'group' ? set.groups : set.roles;
  const members = Object.hasOwn(definitions, name) ? definitions[name] : undefined;
  if (!members) throw new Error(`undefined ${kind} ${quote(name)}`);
  return members;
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
    const { entry, groups } = readDefinition(subject, this.#set);
    const index = this.entries.push(entry) - 1;
    const own = entry.tokenGroups?.length ? [UNKNOWN_GROUPS, index] : [index];
    if (!groups) return own;
    return ascending([...own, ...groups.flatMap((group) => this.#resolve(`group:${group}`))]);
  }
}
