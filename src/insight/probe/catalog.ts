import { UNKNOWN_GROUPS } from '../../policy/compiled.ts';
import type { IndexedPolicy } from '../../policy/engine/indexed-policy.ts';
import { type Broker, type Engine, maskOf, Pattern } from '../../policy/index.ts';
import { addTo, distinct } from '../grouping.ts';
import { edgesOf } from './addresses.ts';
import { type Party, STRANGER } from './parties.ts';

export const ADMIN = maskOf(['admin']);

/** A policy, with the values at which its conditions turn. */
export interface Clause {
  rule: IndexedPolicy;
  addresses: string[];
  subscriptions: Pattern[];
  /** The token groups that it allows something to. */
  admitting: string[];
  /** The token groups that it denies something to, or excepts. */
  restricting: string[];
}

/** How a clause bears on one party. */
export interface RelevantPolicy extends Clause {
  /** It names the party and does not except it. If not, it may with one more token group. */
  applies: boolean;
  /** It excepts or denies this party, and not just anybody. */
  singlesOut: boolean;
  /** The subject by which it names the party. */
  via: string | undefined;
}

/** Some of an engine's policies, filed by whom they may concern. It only chooses what to ask. */
export class Catalog {
  readonly clauses: Clause[] = [];
  readonly #engine: Engine;
  readonly #broker: Broker;
  readonly #bySubject = new Map<number, Clause[]>();
  readonly #stranger: ReturnType<Engine['directory']['identify']>;

  constructor(engine: Engine, broker: Broker, keeps: (rule: IndexedPolicy) => boolean) {
    this.#engine = engine;
    this.#broker = broker;
    this.#stranger = this.#identify(STRANGER);
    for (const rule of engine.policies) {
      if (rule.policy.disabled || !keeps(rule)) continue;
      const clause = this.#clauseOf(rule);
      this.clauses.push(clause);
      for (const subject of rule.policy.subjects) addTo(this.#bySubject, subject, clause);
    }
  }

  get names(): Set<string> {
    return new Set(this.clauses.map(({ rule }) => rule.policy.name));
  }

  /** The policies that name a party, and those that name any token group. */
  of(party: Party): RelevantPolicy[] {
    const client = this.#identify(party);
    const subjects = [UNKNOWN_GROUPS, ...client.possibly];
    return distinct(subjects.flatMap((it) => this.#bySubject.get(it) ?? [])).map((clause) => {
      const { rule, addresses, subscriptions, admitting, restricting } = clause;
      const names = rule.namesSubject(client);
      const excepts = rule.exceptsSubject(client);
      const via = client.surely.find((index) => rule.policy.subjects.includes(index));
      return {
        rule,
        addresses,
        subscriptions,
        admitting,
        restricting,
        applies: names && !excepts,
        singlesOut: excepts || (rule.deny && names && !rule.namesSubject(this.#stranger)),
        via: via === undefined ? via : this.#engine.rules.subjects[via]?.name,
      };
    });
  }

  #identify({ user, tokenGroups }: Party) {
    const request = { user, tokenGroups, access: 'observe', at: 0 } as const;
    return this.#engine.directory.identify(request, this.#broker);
  }

  #clauseOf(rule: IndexedPolicy): Clause {
    const { subjects, exceptSubjects = [], addresses = [], exceptAddresses = [] } = rule.policy;
    const groupsOf = (indexes: readonly number[]) =>
      indexes.flatMap((index) => this.#engine.rules.subjects[index]?.tokenGroups ?? []);
    return {
      rule,
      addresses: [...addresses, ...exceptAddresses].flatMap(edgesOf),
      subscriptions: rule.policy.subscriptions?.map((source) => new Pattern(source)) ?? [],
      admitting: rule.deny ? [] : groupsOf(subjects),
      restricting: groupsOf(rule.deny ? [...subjects, ...exceptSubjects] : exceptSubjects),
    };
  }
}

/** Whether a policy can make somebody a cluster's admin, or stop that: it then bears on everything. */
export function concernsClusterAdmins(rule: IndexedPolicy): boolean {
  return rule.policy.clusters !== undefined && (rule.access & ADMIN) !== 0;
}
