import type { IndexedPolicy } from '../policy/engine/indexed-policy.ts';
import type { ServiceState } from '../policy/index.ts';
import type { QueryContext, Service } from './model.ts';
import { Catalog, type RelevantPolicy } from './probe/catalog.ts';
import { mayOverlap } from './probe/names.ts';
import { type Party, subjectsOf } from './probe/parties.ts';

/** Past this many changed resources, sorting out the policies near them costs more than it saves. */
const MOST_COMPARED = 50;

/** The policies that a change rewrites or whose members it alters, with those that they meet. */
export class Difference {
  readonly before: Service;
  readonly after: Service;
  readonly isEmpty: boolean;
  readonly #rewritten = new Set<string>();
  readonly #catalogs: [Catalog, Catalog];

  constructor(before: Service, after: Service, { broker }: QueryContext) {
    this.before = before;
    this.after = after;
    const memberships = alteredMemberships(before.state, after.state);
    const touched = new Set<string>();
    for (const policy of [...before.state.policies, ...after.state.policies]) {
      const { name } = policy;
      if (!isSame(before.policy(name), after.policy(name))) this.#rewritten.add(name);
      else if (!subjectsOf(policy).some((subject) => memberships.has(subject))) continue;
      touched.add(name);
    }
    this.isEmpty = touched.size === 0;

    const area = [before, after]
      .flatMap(({ engine }) => engine.policies.filter((rule) => touched.has(rule.policy.name)))
      .flatMap((rule) => (rule.policy.clusters ? [] : rule.resources));
    const isNear = (rule: IndexedPolicy) =>
      rule.policy.clusters !== undefined ||
      area.length > MOST_COMPARED ||
      rule.resources.some((resource) => area.some((changed) => mayOverlap(resource, changed)));
    this.#catalogs = [
      new Catalog(before.engine, broker, isNear),
      new Catalog(after.engine, broker, isNear),
    ];
  }

  get names(): Set<string> {
    return new Set(this.#catalogs.flatMap((catalog) => [...catalog.names]));
  }

  /** The policies that bear on a party before or after, and those of them that do not on both alike. */
  for(party: Party): { relevant: RelevantPolicy[]; changed: Set<RelevantPolicy> } {
    const earlier = new Map(this.#catalogs[0].of(party).map((it) => [it.rule.policy.name, it]));
    const relevant = this.#catalogs[1].of(party);
    const changed = new Set<RelevantPolicy>();
    for (const entry of relevant) {
      const { name } = entry.rule.policy;
      const twin = this.#rewritten.has(name) ? undefined : earlier.get(name);
      if (twin && isAlike(twin, entry)) earlier.delete(name);
      else changed.add(entry);
    }
    for (const entry of earlier.values()) changed.add(entry);
    return { relevant: [...relevant, ...earlier.values()], changed };
  }
}

function isSame(one: unknown, other: unknown): boolean {
  return one === other || JSON.stringify(one) === JSON.stringify(other);
}

function isAlike(one: RelevantPolicy, other: RelevantPolicy): boolean {
  return (
    one.applies === other.applies &&
    one.singlesOut === other.singlesOut &&
    one.admitting.join('\n') === other.admitting.join('\n') &&
    one.restricting.join('\n') === other.restricting.join('\n')
  );
}

/** The groups and roles, as subjects, that do not hold the same after as before. */
function alteredMemberships(before: ServiceState, after: ServiceState): Set<string> {
  const altered = new Set<string>();
  for (const kind of ['group', 'role'] as const) {
    const earlier = new Map(Object.entries(before[`${kind}s`]));
    for (const [name, members] of Object.entries(after[`${kind}s`])) {
      const holdsAltered = kind === 'role' && members.some((member) => altered.has(member));
      if (holdsAltered || !isSame(earlier.get(name), members)) altered.add(`${kind}:${name}`);
    }
  }
  return altered;
}
