import {
  ACCESS_TYPES,
  type Access,
  APPLIES_TO,
  LEVELS,
  type Pattern,
  type ResourcePattern,
} from '../../policy/index.ts';
import { addTo, distinct } from '../grouping.ts';
import type { Inquiry } from '../inquiry.ts';
import { concernsClusterAdmins, type RelevantPolicy } from './catalog.ts';
import { bind, plain, SYSTEM, sampleOf, samplesSuffice, widestFirst } from './names.ts';
import { isNamed, type Party } from './parties.ts';

/** A resource or cluster that stands for all that a party's policies cannot tell from it. */
export interface Place {
  onCluster: boolean;
  /** As the policies write it. */
  pattern: ResourcePattern;
  /** A sample of it. */
  path: readonly string[];
  /** The policies that can take part in a decision here. */
  relevant: RelevantPolicy[];
}

/** One resource that a policy names or excepts. Without a policy, one that Pulsar treats apart. */
interface Mark {
  resource: ResourcePattern;
  policy?: RelevantPolicy;
  isSought?: boolean;
}

/**
 * The places that the `sought` ones among a party's policies cover, each before those inside it.
 * Clusters come first.
 */
export function* placesOf(
  party: Party,
  relevant: readonly RelevantPolicy[],
  sought: (policy: RelevantPolicy) => boolean,
  inquiry: Inquiry,
): Generator<Place> {
  const { broker, tenants } = inquiry.context;
  const marksOf = (onCluster: boolean) =>
    relevant
      .filter(({ rule }) => onCluster === (rule.policy.clusters !== undefined))
      .flatMap((policy): Mark[] => [
        ...policy.rule.resources.map((it) => ({
          resource: it,
          policy,
          isSought: sought(policy),
        })),
        ...policy.rule.exceptResources.map((resource) => ({ resource })),
      ]);
  const admins = relevant.filter(({ rule }) => concernsClusterAdmins(rule));
  const root = { pattern: [], path: [], relevant: admins };
  const tree = new Tree(party, inquiry);

  if (!tenants) {
    const own = { resource: [plain(broker.cluster)] };
    yield* tree.below({ ...root, onCluster: true }, [own, ...marksOf(true)], false);
  }
  const system = SYSTEM.filter(([tenant]) => tenant?.literal).map((it) => ({
    resource: it.slice(0, 2),
  }));
  const marks = [...system, ...marksOf(false)];
  yield* tree.below({ ...root, onCluster: false }, marks, false, tenants?.map(plain));
}

/** Walks the names that some marks tell apart, level by level. */
class Tree {
  readonly #party: Party;
  readonly #inquiry: Inquiry;

  constructor(party: Party, inquiry: Inquiry) {
    this.#party = party;
    this.#inquiry = inquiry;
  }

  /** Each of `marks` goes deeper than `parent`, and agrees with it so far. */
  *below(parent: Place, marks: Mark[], isInside: boolean, only?: Pattern[]): Generator<Place> {
    if (!this.#inquiry.affords(marks.length / 4)) return;
    const depth = parent.path.length;
    for (const [written, name, matching] of this.#branches(marks, depth, only)) {
      if (!isInside && !matching.some((mark) => mark.isSought)) continue;
      if (!this.#inquiry.affords(1 + parent.relevant.length / 16)) return;
      const ending = matching.filter((mark) => mark.resource.length === depth + 1);
      const place = {
        onCluster: parent.onCluster,
        pattern: [...parent.pattern, written],
        path: [...parent.path, name],
        relevant: distinct([...parent.relevant, ...ending.flatMap((mark) => mark.policy ?? [])]),
      };
      const isSought = isInside || ending.some((mark) => mark.isSought);
      if (isSought) yield place;
      const deeper = matching.filter((mark) => mark.resource.length > depth + 1);
      if (deeper.length > 0) yield* this.below(place, deeper, isSought);
    }
  }

  /** Each pattern that the marks have at this depth, its sample, and the marks that match that. */
  *#branches(marks: Mark[], depth: number, only?: Pattern[]): Generator<[Pattern, string, Mark[]]> {
    const { user } = this.#party;
    const forks = new Map<string, { written: Pattern; bound: Pattern }>();
    const marksAt = new Map<string, Mark[]>();
    for (const mark of marks) {
      const written = mark.resource[depth];
      if (!written) continue;
      if (written.mentionsUser && !isNamed(this.#party)) this.#inquiry.note('user-placeholder');
      const bound = bind(written, user);
      const key = keyOf(bound);
      if (!forks.has(key)) forks.set(key, { written, bound });
      addTo(marksAt, key, mark);
    }

    const wild = [...forks.values()].map((it) => it.bound).filter((it) => !it.literal);
    if (!only && !samplesSuffice(wild)) this.#inquiry.note('overlapping-patterns');
    const branches = only?.map((it) => ({ written: it, bound: it })) ?? [...forks.values()];
    for (const { written, bound } of branches.sort((a, b) => widestFirst(a.bound, b.bound))) {
      const name = sampleOf(bound, user);
      // A user's name may hold a slash, which no tenant's or namespace's can.
      if (depth < 2 && name.includes('/')) continue;
      if (!this.#inquiry.affords(wild.length / 16)) return;
      const matches = [...wild.filter((it) => it.matches(name, user)), bound];
      yield [written, name, distinct(matches.map(keyOf)).flatMap((key) => marksAt.get(key) ?? [])];
    }
  }
}

function keyOf({ literal, source }: Pattern): string {
  return literal === undefined ? `pattern ${source}` : `name ${literal}`;
}

/** The access types that a policy can name at a level; depth 0 is a cluster. */
export function typesAt(depth: number): Access[] {
  return ACCESS_TYPES.filter((type) => APPLIES_TO[type].includes(LEVELS[depth - 1] ?? 'cluster'));
}

export function typesOf({ onCluster, path }: Place): Access[] {
  return typesAt(onCluster ? 0 : path.length);
}

/** A place as a question names it. */
export function targetOf({ onCluster, path }: Place): {
  resource?: string;
  targetCluster?: string;
} {
  if (onCluster) return { targetCluster: path[0] };
  return { resource: (path[2]?.includes('/') ? 'topic://' : '') + path.join('/') };
}

/** A place as a policy names it. */
export function nameOf({ onCluster, pattern }: Place): { resource?: string; cluster?: string } {
  const name = pattern.map((part) => part.source).join('/');
  return onCluster ? { cluster: name } : { resource: name };
}
