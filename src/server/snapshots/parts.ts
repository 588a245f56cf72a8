import { crc32 } from 'node:zlib';
import { compile, defineSubject, policyCompiler } from '../../policy/compile.ts';
import type { CompiledService, Policy, ServiceState } from '../../policy/index.ts';
import { Line } from './line.ts';

/** The most parts that a service's policies fill, and likewise its groups and roles. */
const PARTS_PER_KIND = 64;

/**
 * Writes a service's compiled state as parts. An item's name alone says which part it is in, so a
 * small change leaves nearly all parts as they were, and costs little however large the service is.
 */
export class PartWriter {
  readonly #memberships = new PartCache<string[]>();
  readonly #policies = new PartCache<Policy>();
  #roles = new Map<string, string[]>();

  write(state: ServiceState): Line[] {
    const roles = itemsOf('role', state.roles);
    this.#follow(roles);
    const { subjects, policies, ...rules } = compile({ ...state, policies: [] });
    const compilePolicies = policyCompiler(state);
    return [
      new Line(JSON.stringify({ rules })),
      ...this.#memberships.write([...itemsOf('group', state.groups), ...roles], (items) => ({
        subjects: items.map(({ name }) => defineSubject(name, state)),
      })),
      ...this.#policies.write(
        state.policies.map((policy) => ({ name: policy.name, value: policy })),
        (items) => policiesPart(compilePolicies(items.map(({ value }) => value))),
      ),
    ];
  }

  /** A compiled policy names the groups of its roles, so it changes when they do. */
  #follow(roles: readonly Item<string[]>[]): void {
    const edited = roles.filter(({ name, value }) => this.#roles.get(name) !== value);
    this.#roles = new Map(roles.map(({ name, value }) => [name, value]));
    if (edited.length === 0) return;
    const names = new Set(edited.map((role) => role.name));
    this.#policies.forget(({ subjects, except }) =>
      subjects.concat(except?.subjects ?? []).some((subject) => names.has(subject)),
    );
  }
}

/** Subjects go by name, since their numbers would depend on the policies in other parts. */
function policiesPart(compiled: Pick<CompiledService, 'subjects' | 'policies'>): object {
  const named = (indexes?: number[]) =>
    indexes?.map((index) => compiled.subjects[index]?.name).sort();
  return {
    policies: compiled.policies.map((policy) => ({
      ...policy,
      subjects: named(policy.subjects),
      exceptSubjects: named(policy.exceptSubjects),
    })),
  };
}

/** A value never changes: a revision replaces those that it edits, and shares the others. */
interface Item<T> {
  name: string;
  value: T;
}

function itemsOf(kind: 'group' | 'role', members: Record<string, string[]>): Item<string[]>[] {
  return Object.entries(members).map(([name, value]) => ({ name: `${kind}:${name}`, value }));
}

function areSame<T>(some: readonly Item<T>[], others: readonly Item<T>[]): boolean {
  return (
    some.length === others.length &&
    some.every(({ name, value }, at) => name === others[at]?.name && value === others[at].value)
  );
}

/** Sorts items into parts, and writes only the parts that differ from the last time. */
class PartCache<T> {
  #last: ({ items: Item<T>[]; line: Line } | undefined)[] = [];

  write(all: readonly Item<T>[], write: (items: Item<T>[]) => object): Line[] {
    const parts = Array.from({ length: PARTS_PER_KIND }, (): Item<T>[] => []);
    for (const item of all) parts[crc32(item.name) % PARTS_PER_KIND]?.push(item);
    this.#last = parts.map((items, at) => {
      const last = this.#last[at];
      if (items.length === 0) return undefined;
      if (last && areSame(items, last.items)) return last;
      return { items, line: new Line(JSON.stringify(write(items))) };
    });
    return this.#last.flatMap((part) => part?.line ?? []);
  }

  /** Has the next `write` renew the parts that hold such a value. */
  forget(isStale: (value: T) => boolean): void {
    this.#last = this.#last.map((part) =>
      part?.items.some(({ value }) => isStale(value)) ? undefined : part,
    );
  }
}
