import type { Pattern } from '../pattern.ts';
import { PatternMap } from '../pattern-map.ts';
import type { ResourcePath } from '../resource.ts';
import type { IndexedPolicy } from './indexed-policy.ts';
import type { Principal } from './principal.ts';

/** Past this many subjects and resources both, a rule is not filed under each pair of them. */
const WIDE = 8;
const ANY_SUBJECT = -1;

/** Up to this many resources share a node. Trying them costs less than another level's maps. */
const FEW = 16;

/** One of a rule's resources. */
interface Filing {
  rule: IndexedPolicy;
  subjects: readonly number[];
  resource: readonly Pattern[];
}

/** A rule on a shelf, with the parts of its resource that the way there has not matched. */
interface Entry {
  rule: IndexedPolicy;
  tenant: Pattern | undefined;
  namespace: Pattern | undefined;
  topic: Pattern | undefined;
  next: Entry | undefined;
}

class Node {
  /** By subject. */
  readonly #shelf: Map<number, Entry> | undefined;
  readonly #children: PatternMap<Node> | undefined;

  /** The filings agree in their first `depth` parts. */
  constructor(filings: readonly Filing[], depth: number) {
    const below = new Map<string, { pattern: Pattern; filings: Filing[] }>();
    for (const filing of filings) {
      const pattern = filings.length > FEW ? filing.resource[depth] : undefined;
      if (!pattern) {
        this.#shelf ??= new Map();
        shelve(filing, depth, this.#shelf);
        continue;
      }
      const key = pattern.literal === undefined ? pattern.source : `\0${pattern.literal}`;
      if (!below.get(key)?.filings.push(filing)) below.set(key, { pattern, filings: [filing] });
    }
    for (const child of below.values()) {
      this.#children ??= new PatternMap();
      this.#children.ensure(child.pattern, () => new Node(child.filings, depth + 1));
    }
  }

  collect(path: ResourcePath, depth: number, client: Principal, found: IndexedPolicy[]): void {
    if (this.#shelf) {
      keepApplying(this.#shelf.get(ANY_SUBJECT), false, path, client, found);
      // A rule filed under a subject that the client surely is needs no look at its subjects.
      const isNamed = client.surely === client.possibly;
      for (const subject of client.possibly) {
        keepApplying(this.#shelf.get(subject), isNamed, path, client, found);
      }
    }
    const name = path[depth];
    if (!this.#children || name === undefined) return;
    const children: Node[] = [];
    this.#children.collect(name, client.user, children);
    for (const child of children) child.collect(path, depth + 1, client, found);
  }
}

function shelve({ rule, subjects, resource }: Filing, depth: number, shelf: Map<number, Entry>) {
  const [tenant, namespace, topic] = resource.map((part, at) => (at < depth ? undefined : part));
  for (const subject of subjects) {
    shelf.set(subject, { rule, tenant, namespace, topic, next: shelf.get(subject) });
  }
}

function keepApplying(
  first: Entry | undefined,
  isNamed: boolean,
  path: ResourcePath,
  client: Principal,
  found: IndexedPolicy[],
): void {
  for (let entry = first; entry; entry = entry.next) {
    const { rule, tenant, namespace, topic } = entry;
    if (
      fits(topic, path[2], client) &&
      fits(namespace, path[1], client) &&
      fits(tenant, path[0], client) &&
      (isNamed || rule.namesSubject(client)) &&
      rule.admits(client)
    ) {
      found.push(rule);
    }
  }
}

function fits(part: Pattern | undefined, name: string | undefined, { user }: Principal): boolean {
  return !part || (name !== undefined && part.matches(name, user));
}

/** Finds the rules that apply to a client, in time that does not grow with the other rules. */
export class ResourceIndex {
  readonly #root: Node;
  readonly #everywhere: Node;

  constructor(rules: readonly IndexedPolicy[]) {
    const filings = rules.flatMap((rule) => {
      const isWide = Math.min(rule.policy.subjects.length, rule.resources.length) > WIDE;
      const subjects = isWide ? [ANY_SUBJECT] : rule.policy.subjects;
      return rule.resources.map((resource) => ({ rule, subjects, resource }));
    });
    this.#root = new Node(filings, 0);
    this.#everywhere = new Node(
      rules.map((rule) => ({ rule, subjects: rule.policy.subjects, resource: [] })),
      0,
    );
  }

  /** Those with a resource that covers `path`. One rule may come more than once. */
  covering(path: ResourcePath, client: Principal): IndexedPolicy[] {
    const found: IndexedPolicy[] = [];
    this.#root.collect(path, 0, client, found);
    return found;
  }

  /** All of them, wherever their resources are. One rule may come more than once. */
  all(client: Principal): IndexedPolicy[] {
    const found: IndexedPolicy[] = [];
    this.#everywhere.collect([], 0, client, found);
    return found;
  }
}
