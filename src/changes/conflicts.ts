import { type Change, isSame, mention } from './item.ts';
import type { Plan } from './plan.ts';
import { Refusal } from './refusal.ts';

/**
 * Refuses a plan that differs from the one that the actor saw. Changes to other items are no
 * conflict, and neither is somebody's having made just the same change first.
 */
export function refuseIfOvertaken(seen: Plan, now: Plan): void {
  const differs = (side: 'before' | 'after', { kind, name }: Change) =>
    !isSame(seen[side].get(kind, name)?.value, now[side].get(kind, name)?.value);
  const isUnforeseen = (change: Change) =>
    !isSame(change.before?.value, change.after?.value) && differs('before', change);

  const overtaken =
    now.changes.find(isUnforeseen) ??
    [...seen.changes, ...now.changes].find((change) => differs('after', change));
  if (!overtaken) return;
  const author = overtaken.before && now.before.get(overtaken.kind, overtaken.name)?.updatedBy;
  throw new Refusal(
    'conflict',
    `${author ?? 'somebody else'} has since changed ${mention(overtaken)}`,
    {
      hint: 'nothing was changed; look at the plan again',
    },
  );
}
