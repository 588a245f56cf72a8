import { quote } from '../policy/index.ts';
import { type Actor, sees } from './actor.ts';
import type { Contents } from './contents.ts';
import type { Edit, Item, PolicyKind } from './item.ts';
import type { SourceRenaming } from './proposal.ts';
import { Refusal } from './refusal.ts';

/** The items of a source that an actor can see. */
export function itemsOfSource(
  contents: Contents,
  source: string,
  actor: Actor,
): Item<PolicyKind>[] {
  return contents.policyItems.filter((item) => item.sources.includes(source) && sees(actor, item));
}

/** The edit that takes a source off an item, and leaves the item in force. */
export function withoutSource(item: Item, source: string): Edit {
  return { ...item, writer: 'nobody', sources: item.sources.filter((it) => it !== source) };
}

export function renamingEdits(
  current: Contents,
  { source, to }: SourceRenaming,
  actor: Actor,
): Edit[] {
  const items = itemsOfSource(current, source, actor);
  if (items.length === 0) {
    throw new Refusal('not-found', `there is no source ${quote(source)}`, {
      hint: '`beamgate source list` shows them',
    });
  }
  if (to === null) return items.map((item) => withoutSource(item, source));
  // The next apply of either's files would remove the other's items.
  if (itemsOfSource(current, to, actor).length > 0) {
    throw new Refusal('conflict', `there is already a source ${quote(to)}`, {
      hint: 'choose another name; to join the two, apply their files together and remove one source',
    });
  }
  return items.map((item) => ({
    ...item,
    writer: 'nobody',
    sources: item.sources.map((it) => (it === source ? to : it)),
  }));
}
