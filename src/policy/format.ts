import { Document, isScalar, visit } from 'yaml';
import type { Policy, PolicySet } from './model.ts';
import { policySchema } from './schema.ts';

const KEY_ORDER = Object.keys(policySchema.shape) as (keyof Policy)[];
const INLINE_LIST_LENGTH = 72;

function inKeyOrder(policy: Policy): object {
  return Object.fromEntries(KEY_ORDER.map((key) => [key, policy[key]]));
}

function toYaml(value: object): string {
  const document = new Document(value, { aliasDuplicateObjects: false });
  visit(document, {
    Seq(_, list) {
      list.flow = list.items.every(isScalar) && list.items.join(', ').length <= INLINE_LIST_LENGTH;
    },
  });
  return document.toString({ flowCollectionPadding: false, lineWidth: 0 });
}

/** One policy as YAML. */
export function formatPolicy(policy: Policy): string {
  return toYaml(inKeyOrder(policy));
}

/** A policy file that reads back as the same set. */
export function formatPolicySet(
  { groups, roles, policies }: PolicySet,
  source?: string | false,
): string {
  const unlessEmpty = (names: object) => (Object.keys(names).length > 0 ? names : undefined);
  return toYaml({
    source,
    groups: unlessEmpty(groups),
    roles: unlessEmpty(roles),
    policies: policies.map(inKeyOrder),
  });
}
