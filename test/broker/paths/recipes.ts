import { readFileSync } from 'node:fs';
import { expect, vi } from 'vitest';
import { parse } from 'yaml';
import type { AuditEvent, AuditFilter } from '../../../src/client/index.ts';
import type { Policy } from '../../../src/policy/index.ts';
import { expectRefused, type Harness } from '../harness.ts';

const PAGE = readFileSync(new URL('../../../docs/guides/recipes.md', import.meta.url), 'utf8');

/** The policies under a heading of docs/guides/recipes.md. */
export function recipe(heading: string): Policy[] {
  const section = PAGE.split(/^## /m).find((text) => text.startsWith(`${heading}\n`));
  const yaml = section?.match(/```yaml\n(.*?)```/s)?.[1];
  if (!yaml) throw new Error(`docs/guides/recipes.md has no recipe \`${heading}\``);
  return parse(yaml).policies;
}

/** Each way of taking one access type, resource, cluster or subscription out of the policies. */
function* weakenings(policies: Policy[]): Generator<[string, Policy[]]> {
  for (const policy of policies) {
    const others = policies.filter((other) => other !== policy);
    let shortened = false;
    for (const key of ['allow', 'resources', 'clusters', 'subscriptions'] as const) {
      const values: string[] = policy[key] ?? [];
      for (const value of values.length > 1 ? values : []) {
        const rest = values.filter((other) => other !== value);
        yield [`${value} in ${policy.name}`, [...others, { ...policy, [key]: rest }]];
        shortened = true;
      }
    }
    if (!shortened) yield [policy.name, others];
  }
}

/**
 * Shows that `use` is refused with any part of the policies missing, and works with all of them.
 * The policies in `besides` hold throughout.
 */
export async function proveSmallest(
  h: Harness,
  policies: Policy[],
  use: (revision: number) => Promise<unknown>,
  besides: Policy[] = [],
) {
  expect(policies).not.toHaveLength(0);
  for (const [missing, weaker] of weakenings(policies)) {
    const revision = await h.apply({ policies: [...weaker, ...besides] });
    await expectRefused(use(revision), `without ${missing}`);
    await h.closeClients();
  }
  await use(await h.apply({ policies: [...policies, ...besides] }));
}

/**
 * Waits for work that a client does in the background, where a refusal reaches no caller. Rejects
 * as `expectRefused` expects if the audit trail shows one under this revision first.
 */
export async function doneUnlessRefused(
  h: Harness,
  { revision, ...filter }: AuditFilter & { revision: number },
  isDone: () => Promise<boolean>,
) {
  let refusal: AuditEvent | undefined;
  const isSettled = async () => {
    if (await isDone()) return true;
    const events = await h.audit({ ...filter, outcome: 'refused' });
    refusal = events.find((event) => event.revision === revision);
    return refusal !== undefined;
  };
  await vi.waitUntil(isSettled, { timeout: 90_000, interval: 100 });
  if (!refusal) return;
  const error = new Error(`${refusal.operation} on ${refusal.resource} was refused`);
  throw Object.assign(error, { refused: true });
}
