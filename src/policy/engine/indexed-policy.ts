import type { AccessMask } from '../access.ts';
import { inRanges, type Range, readRange } from '../address.ts';
import type { CompiledPolicy } from '../compiled.ts';
import { Pattern } from '../pattern.ts';
import { covers, type ResourcePath, type ResourcePattern } from '../resource.ts';
import type { Principal } from './principal.ts';

/** Asks about no subscription in particular: a limited allow policy counts, a limited deny policy does not. */
export const ANY_SUBSCRIPTION = Symbol('any subscription');

/** A subscription's name, or undefined for all of them. */
export type Subscription = string | undefined | typeof ANY_SUBSCRIPTION;

const NO_RESOURCES: readonly ResourcePattern[] = [];

type Parser = (sources: readonly string[]) => readonly Pattern[];

/** Parses a snapshot's patterns. Equal ones become one object, which lookups then find warm. */
export function createParser(): Parser {
  const known = new Map<string, Pattern>();
  return (sources) =>
    sources.map((source) => {
      const pattern = known.get(source) ?? new Pattern(source);
      known.set(source, pattern);
      return pattern;
    });
}

/**
 * A policy, ready to be matched. What is unknown resolves toward refusal: it fails an allow policy and
 * satisfies a deny policy, and inside `except` the other way round.
 */
export class IndexedPolicy {
  readonly policy: CompiledPolicy;
  /** Its place in the order of names. */
  readonly rank: number;
  readonly deny: boolean;
  readonly access: AccessMask;
  /** Its resources or, as resources of one level, its clusters. */
  readonly resources: readonly ResourcePattern[];
  readonly exceptResources: readonly ResourcePattern[];
  readonly #subscriptions: readonly Pattern[] | undefined;
  readonly #addresses: readonly Range[] | undefined;
  readonly #exceptAddresses: readonly Range[] | undefined;

  constructor(policy: CompiledPolicy, rank: number, patternsOf: Parser) {
    this.policy = policy;
    this.rank = rank;
    this.deny = policy.deny ?? false;
    this.access = policy.access;
    this.resources = (policy.resources ?? policy.clusters?.map((name) => [name]) ?? []).map(
      patternsOf,
    );
    this.exceptResources = policy.exceptResources?.map(patternsOf) ?? NO_RESOURCES;
    this.#subscriptions = policy.subscriptions && patternsOf(policy.subscriptions);
    this.#addresses = policy.addresses?.map(readRange);
    this.#exceptAddresses = policy.exceptAddresses?.map(readRange);
  }

  /** Whether all holds, but for its subjects, that does not depend on what the client asks for. */
  admits(client: Principal): boolean {
    return (
      this.inForceAt(client.at) &&
      !this.exceptsSubject(client) &&
      this.namesAddress(client) &&
      !this.exceptsAddress(client)
    );
  }

  inForceAt(time: number): boolean {
    const { from = -Infinity, until = Infinity } = this.policy;
    return from <= time && time < until;
  }

  namesSubject({ surely, possibly }: Principal): boolean {
    return intersect(this.policy.subjects, this.deny ? possibly : surely);
  }

  exceptsSubject({ surely, possibly }: Principal): boolean {
    const { exceptSubjects } = this.policy;
    return exceptSubjects !== undefined && intersect(exceptSubjects, this.deny ? surely : possibly);
  }

  namesAddress(client: Principal): boolean {
    if (!this.#addresses) return true;
    return client.address ? inRanges(client.address, this.#addresses) : this.deny;
  }

  exceptsAddress(client: Principal): boolean {
    if (!this.#exceptAddresses) return false;
    return client.address ? inRanges(client.address, this.#exceptAddresses) : !this.deny;
  }

  namesSubscription(subscription: Subscription, user: string): boolean {
    if (!this.#subscriptions) return true;
    if (subscription === ANY_SUBSCRIPTION) return !this.deny;
    if (subscription === undefined) return this.deny;
    return this.#subscriptions.some((pattern) => pattern.matches(subscription, user));
  }

  exceptsResource(path: ResourcePath, user: string): boolean {
    return this.exceptResources.some((resource) => covers(resource, path, user));
  }

  /** Whether it names this topic letter for letter, as an allow policy must to reach a system topic. */
  spellsOut(path: ResourcePath, user: string): boolean {
    return this.resources.some(
      (resource) => resource[2]?.literal !== undefined && covers(resource, path, user),
    );
  }
}

function intersect(sorted: readonly number[], others: readonly number[]): boolean {
  for (const wanted of others) {
    let low = 0;
    let high = sorted.length;
    while (low < high) {
      const middle = (low + high) >>> 1;
      if ((sorted[middle] ?? Infinity) < wanted) low = middle + 1;
      else high = middle;
    }
    if (sorted[low] === wanted) return true;
  }
  return false;
}
