import { type Address, parseAddress } from '../address.ts';
import { type CompiledSubject, UNKNOWN_GROUPS } from '../compiled.ts';
import type { Broker, Request } from '../decision.ts';
import { Pattern } from '../pattern.ts';
import { PatternMap } from '../pattern-map.ts';

/** Who is asking, from where and when. */
export class Principal {
  readonly user: string;
  readonly at: number;
  /** The subjects that it surely is. Only these open anything. */
  readonly surely: readonly number[];
  /** Those, and the subjects that it cannot be shown not to be. All of these close. */
  readonly possibly: readonly number[];
  readonly #addressText: string | undefined;
  #address: Address | undefined;

  constructor(request: Request, surely: readonly number[], possibly: readonly number[]) {
    this.user = request.user;
    this.at = request.at;
    this.surely = surely;
    this.possibly = possibly;
    this.#addressText = request.address;
  }

  /** Undefined if unknown. Parsed on first use, since few policies ask. */
  get address(): Address | undefined {
    this.#address ??= this.#addressText ? parseAddress(this.#addressText) : undefined;
    return this.#address;
  }
}

/** Knows which subjects a user and its token groups amount to. */
export class Directory {
  readonly #users = new PatternMap<number[]>();
  readonly #tokenGroups = new Map<string, number[]>();

  constructor(subjects: readonly CompiledSubject[]) {
    subjects.forEach(({ users = [], tokenGroups = [] }, index) => {
      for (const user of users) this.#users.ensure(new Pattern(user), () => []).push(index);
      for (const group of tokenGroups) {
        if (!this.#tokenGroups.get(group)?.push(index)) this.#tokenGroups.set(group, [index]);
      }
    });
  }

  identify(request: Request, broker: Broker): Principal {
    const { user, token, tokenGroups = token === 'unknown' ? token : [] } = request;
    const lists: number[][] = [];
    this.#users.collect(user, user, lists);
    const byName = concatenate(lists);
    const byToken =
      tokenGroups === 'unknown'
        ? []
        : tokenGroups.flatMap((group) => this.#tokenGroups.get(group) ?? []);

    const matched = byToken.length > 0 ? byName.concat(byToken) : byName;
    // Anybody can be anonymous, so no pattern opens anything to that role.
    const surely = user === broker.anonymousUserRole ? (this.#users.exactly(user) ?? []) : matched;
    return new Principal(
      request,
      surely,
      tokenGroups === 'unknown' ? [UNKNOWN_GROUPS, ...matched] : matched,
    );
  }
}

function concatenate(lists: readonly number[][]): number[] {
  const all: number[] = [];
  for (const list of lists) for (const index of list) all.push(index);
  return all;
}
