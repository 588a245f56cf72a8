import type { ServiceState } from '../policy/index.ts';
import { type Item, type Kind, POLICY_KINDS, type PolicyKind, WHOLE_SERVICE } from './item.ts';

type Shelves = { [K in Kind]: ReadonlyMap<string, Item<K>> };

/** All the items of one service at one revision. It never changes. */
export class Contents {
  static readonly EMPTY = new Contents(0, {
    policy: new Map(),
    group: new Map(),
    role: new Map(),
    revocation: new Map(),
    mode: new Map(),
  });

  readonly revision: number;
  readonly #shelves: Shelves;
  readonly #sorted = new Map<Kind, readonly Item[]>();
  #state: Required<ServiceState> | undefined;

  private constructor(revision: number, shelves: Shelves) {
    this.revision = revision;
    this.#shelves = shelves;
  }

  get<K extends Kind>(kind: K, name: string): Item<K> | undefined {
    return this.#shelves[kind].get(name);
  }

  count(kind: Kind): number {
    return this.#shelves[kind].size;
  }

  /** The items of one kind by name, so that every server compiles the same snapshot. */
  all<K extends Kind>(kind: K): readonly Item<K>[] {
    if (!this.#sorted.has(kind)) {
      const items: Item[] = [...this.#shelves[kind as Kind].values()];
      this.#sorted.set(kind, items.sort(byName));
    }
    return this.#sorted.get(kind) as readonly Item<K>[];
  }

  /** The groups, the roles and the policies. */
  get policyItems(): Item<PolicyKind>[] {
    return POLICY_KINDS.flatMap((kind) => this.all(kind));
  }

  get modes(): Pick<Required<ServiceState>, 'mode' | 'tenantModes'> {
    const tenantModes = this.all('mode').flatMap(({ name, value }) =>
      name === WHOLE_SERVICE || value === 'off' ? [] : [[name, value] as const],
    );
    return {
      mode: this.get('mode', WHOLE_SERVICE)?.value ?? 'enforce',
      tenantModes: Object.fromEntries(tenantModes),
    };
  }

  /** The same, as the policy engine takes it. */
  get state(): Required<ServiceState> {
    const members = (kind: 'group' | 'role') =>
      Object.fromEntries(this.all(kind).map((item) => [item.name, item.value]));
    this.#state ??= {
      groups: members('group'),
      roles: members('role'),
      policies: this.all('policy').map((item) => item.value),
      revocations: this.all('revocation').map((item) => item.value),
      ...this.modes,
    };
    return this.#state;
  }

  /** The contents once each item named has become its `after`. */
  with(
    revision: number,
    changes: Iterable<{ kind: Kind; name: string; after: Item | null }>,
  ): Contents {
    const copies: Partial<Record<Kind, Map<string, Item>>> = {};
    // A shelf that is filled in order costs `all` one pass. One item's changes keep their order.
    for (const { kind, name, after } of [...changes].sort(byName)) {
      copies[kind] ??= new Map<string, Item>(this.#shelves[kind]);
      if (after) copies[kind].set(name, after);
      else copies[kind].delete(name);
    }
    return new Contents(revision, { ...this.#shelves, ...copies } as Shelves);
  }
}

function byName(one: { name: string }, other: { name: string }): number {
  return one.name < other.name ? -1 : Number(one.name > other.name);
}
