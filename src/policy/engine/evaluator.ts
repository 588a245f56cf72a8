import type { AccessMask } from '../access.ts';
import type { Demand } from '../compiled.ts';
import { ANY_NAME } from '../pattern.ts';
import { covers, type ResourcePath, type ResourcePattern, spans, touches } from '../resource.ts';
import {
  ANY_SUBSCRIPTION,
  createParser,
  type IndexedPolicy,
  type Subscription,
} from './indexed-policy.ts';
import type { Principal } from './principal.ts';
import { ResourceIndex } from './resource-index.ts';

/** The allow policy that grants, the deny policy that refuses, or undefined if none does. */
export type DecidingPolicy = IndexedPolicy | undefined;

/** Weighs a client's allow policies against its deny policies, over one tree of names. */
export class Evaluator {
  readonly #index: ResourceIndex;
  readonly #systemTopics: readonly ResourcePattern[];

  constructor(rules: readonly IndexedPolicy[], systemTopics: readonly string[][] = []) {
    this.#index = new ResourceIndex(rules);
    this.#systemTopics = systemTopics.map(createParser());
  }

  decide(
    demand: Demand,
    path: ResourcePath,
    subscription: string | undefined,
    client: Principal,
  ): DecidingPolicy {
    const { needs, open } = demand;
    if (open?.topic.every((name, level) => name === path[level])) {
      const verdict = this.#anythingInside(open.to, [], client);
      if (verdict && !verdict.deny) return verdict;
    }
    if (demand.reach === 'anything-inside') return this.#anythingInside(needs, path, client);
    if (demand.reach === 'everything-inside') return this.#everythingInside(demand, path, client);
    const asked = demand.reach === 'named' ? subscription : ANY_SUBSCRIPTION;
    return weigh(needs, this.applying(needs, path, asked, client));
  }

  /** The rules that speak to this very request. */
  applying(
    needs: AccessMask,
    path: ResourcePath,
    subscription: Subscription,
    client: Principal,
  ): IndexedPolicy[] {
    const { user } = client;
    return this.#index
      .covering(path, client)
      .filter(
        (rule) =>
          rule.access & needs &&
          rule.namesSubscription(subscription, user) &&
          !rule.exceptsResource(path, user) &&
          (rule.deny || !this.isBarredFromSystemTopic(rule, path, user)),
      );
  }

  isBarredFromSystemTopic(allowance: IndexedPolicy, path: ResourcePath, user: string): boolean {
    return (
      this.#systemTopics.some((topic) => covers(topic, path, user)) &&
      !allowance.spellsOut(path, user)
    );
  }

  /** Tries a sample topic from each allow policy, and from each hole in a deny policy. */
  #anythingInside(needs: AccessMask, scope: ResourcePath, client: Principal): DecidingPolicy {
    const { user } = client;
    const openings = (rule: IndexedPolicy) =>
      (rule.deny ? rule.exceptResources : rule.resources).filter((it) => touches(it, scope, user));
    const rules = this.#index
      .all(client)
      .filter((rule) => rule.access & needs && openings(rule).length > 0)
      .sort((a, b) => a.rank - b.rank);

    let denial: DecidingPolicy;
    for (const rule of rules) {
      for (const opening of openings(rule)) {
        const topic = [0, 1, 2].map(
          (level) => scope[level] ?? opening[level]?.sample(user) ?? ANY_NAME,
        );
        const verdict = weigh(needs, this.applying(needs, topic, ANY_SUBSCRIPTION, client));
        if (verdict && !verdict.deny) return verdict;
        denial ??= verdict;
      }
    }
    return denial;
  }

  #everythingInside(
    { needs, blockedBy = 0 }: Demand,
    scope: ResourcePath,
    client: Principal,
  ): DecidingPolicy {
    const { user } = client;
    const rules = this.#index.all(client);
    const blocks = (rule: IndexedPolicy) =>
      rule.deny &&
      rule.access & (needs | blockedBy) &&
      rule.resources.some((resource) => touches(resource, scope, user)) &&
      !rule.exceptResources.some((resource) => spans(resource, scope, user));
    const grants = (rule: IndexedPolicy) =>
      !rule.deny &&
      rule.access & needs &&
      rule.namesSubscription(undefined, user) &&
      rule.resources.some((resource) => spans(resource, scope, user)) &&
      !rule.exceptResources.some((resource) => touches(resource, scope, user)) &&
      !this.isBarredFromSystemTopic(rule, scope, user);
    return first(rules, blocks) ?? first(rules, grants);
  }
}

/** A deny policy is cited only where it mattered, or where it leaves no sufficient type to allow. */
function weigh(needs: AccessMask, rules: readonly IndexedPolicy[]): DecidingPolicy {
  let allowed = 0;
  let denied = 0;
  for (const rule of rules) {
    if (rule.deny) denied |= rule.access & needs;
    else allowed |= rule.access & needs;
  }
  const granted = allowed & ~denied;
  if (granted) return first(rules, (rule) => !rule.deny && rule.access & granted);
  const lost = allowed || (denied === needs ? needs : 0);
  return first(rules, (rule) => rule.deny && rule.access & lost);
}

function first(
  rules: readonly IndexedPolicy[],
  qualifies: (rule: IndexedPolicy) => unknown,
): DecidingPolicy {
  let best: DecidingPolicy;
  for (const rule of rules) if ((!best || rule.rank < best.rank) && qualifies(rule)) best = rule;
  return best;
}
