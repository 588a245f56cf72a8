import pLimit from 'p-limit';
import { Piscina } from 'piscina';
import { type Actor, type Contents, Refusal } from '../../changes/index.ts';
import type { QueryContext } from '../../insight/index.ts';
import type { Input, Job, Order, Output } from './worker.ts';

const MOST_WAITING = 64;

/** What a question is asked of, and by whom. */
interface Setting {
  contents: Contents;
  actor: Actor;
  context: QueryContext;
  /** The start of the recorded use in `context`. */
  since: number;
}

/**
 * Works out answers on a thread of its own, one at a time. A wide question takes seconds, and a
 * revocation must not wait for it.
 */
export class InsightThread {
  readonly #pool = new Piscina({
    // As built, even where this module runs from source.
    filename: new URL('../../../dist/server/insight/worker.js', import.meta.url).href,
    minThreads: 0,
    maxThreads: 1,
    idleTimeout: Infinity,
  });
  readonly #inTurn = pLimit(1);
  readonly #stopping: AbortSignal;
  /** What the worker has compiled. */
  #held: Contents | undefined;

  constructor(stopping: AbortSignal) {
    this.#stopping = stopping;
  }

  /** `load` runs when it is this question's turn, so that waiting ones hold no recorded use. */
  async ask<J extends Job>(job: J, input: Input<J>, load: () => Promise<Setting>) {
    if (this.#inTurn.pendingCount >= MOST_WAITING) {
      throw new Refusal('unavailable', 'too many questions are waiting');
    }
    return this.#inTurn(async () => {
      const { contents, since, ...rest } = await load();
      const state = contents === this.#held ? undefined : contents.state;
      // After a failure, the next question may meet a new thread.
      this.#held = undefined;
      const found = (await this.#run({ job, input, state, ...rest })) as Output<J>;
      this.#held = contents;
      return { revision: contents.revision, since, ...found };
    });
  }

  close(): Promise<void> {
    return this.#pool.destroy();
  }

  #run(order: Order): Promise<unknown> {
    const signal = this.#stopping;
    return this.#pool.run(order, { signal }).catch((error) => {
      throw signal.aborted ? new Refusal('unavailable', 'the server is stopping') : error;
    });
  }
}
