import { LIMITS } from '../policy/index.ts';
import type { Contents } from './contents.ts';
import { type Change, mention } from './item.ts';
import { Refusal } from './refusal.ts';

const SOURCES_PER_ITEM = 1000;

/** A file's limits hold for a service too, however many changes it takes to reach them. */
export function refuseOverQuota(
  changes: readonly Change[],
  before: Contents,
  after: Contents,
): void {
  if (after.count('policy') > Math.max(LIMITS.policies, before.count('policy'))) {
    throw new Refusal('invalid', `a service has at most ${LIMITS.policies} policies`);
  }
  for (const { after: item } of changes) {
    if (item && Array.isArray(item.value) && item.value.length > LIMITS.members) {
      throw new Refusal('invalid', `a ${item.kind} has at most ${LIMITS.members} members`);
    }
    if (item && item.sources.length > SOURCES_PER_ITEM) {
      throw new Refusal(
        'invalid',
        `at most ${SOURCES_PER_ITEM} sources can declare ${mention(item)}`,
      );
    }
  }
}
