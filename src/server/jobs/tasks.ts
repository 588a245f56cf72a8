// The costly steps of what the main thread does.

import { EVENT_LAYOUT, exported } from '../../api/export.ts';
import type { ParsedQuery } from '../../api/index.ts';
import { prepare } from '../../changes/index.ts';
import type { Position } from '../../store/audit/search.ts';
import type { ServiceRow } from '../../store/services.ts';
import type { JobContext } from '../context.ts';
import { examineSnapshot } from '../recovery/examine.ts';
import type { View } from '../view/index.ts';

const EXPORT_PAGE = 1000;

interface Means extends JobContext {
  service: ServiceRow;
  view: View;
  body: Buffer;
  /** Adds to the text that the task gives. */
  write(text: string): Promise<void>;
}

export const TASKS = {
  /** Reads what the first change would otherwise have to wait for. */
  async warmUp({ store }: Means, _: null) {
    for (const service of await store.services.list())
      prepare(await store.revisions.contents(service));
  },

  removeEnded: ({ view }: Means, _: null) => view.changes.commit({ type: 'policy.expire' }, {}),

  countPolicies: async ({ view }: Means, _: null) => (await view.items.policies()).length,

  refusalsByTenant: async ({ view }: Means, _: null) => [...(await view.events.refusalsByTenant())],

  /** Writes one page of an export, and gives its end if more may follow. */
  async exportPage(
    { view, write }: Means,
    { format, before, ...filter }: ParsedQuery<'exportEvents'> & { before?: Position },
  ): Promise<Position | undefined> {
    const page = await view.events.search({ ...filter, limit: EXPORT_PAGE }, before);
    for await (const text of exported([page], EVENT_LAYOUT, format, { header: !before }))
      await write(text);
    const last = page[EXPORT_PAGE - 1];
    return last && { time: last.time, id: last.id };
  },

  /** Writes the answer that one step of following would be. */
  async followStep({ view, write }: Means, query: ParsedQuery<'followEvents'>) {
    const { events, cursor, more, backlog } = await view.events.follow(query);
    await write(JSON.stringify({ events, cursor, backlog }));
    return { isEmpty: events.length === 0, cursor, more };
  },

  async followJournalStep({ store, write }: Means, query: ParsedQuery<'followJournal'>) {
    const { entries, cursor, more } = await store.journal.follow(query);
    await write(JSON.stringify({ entries, cursor }));
    return { isEmpty: entries.length === 0, cursor, more };
  },

  examineSnapshot: ({ store, service, body }: Means, agent: string) =>
    examineSnapshot(store, service, agent, body.toString()),
};

export type Task = keyof typeof TASKS;
export type TaskInput<T extends Task> = Parameters<(typeof TASKS)[T]>[1];
export type TaskValue<T extends Task> = Awaited<ReturnType<(typeof TASKS)[T]>>;
