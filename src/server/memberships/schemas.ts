import { z } from 'zod';
import { LIMITS } from '../../policy/index.ts';
import { itemOf, message } from '../schemas.ts';

export function membershipSchemas<const K extends 'group' | 'role'>(
  kind: K,
  members: z.ZodType<string[], string[]>,
) {
  const item = itemOf(kind, z.array(z.string()));
  return {
    item,
    /** Owners see only the names, which their policies may use. */
    listed: item.partial().required({ kind: true, name: true }),
    replacement: z.strictObject({
      members,
      revision: z.int().optional().describe('Its `revision` when it was read; absent to create it'),
      message,
    }),
    amendment: z.strictObject({
      add: members.default([]),
      remove: z.array(z.string()).max(LIMITS.members).default([]),
      message,
    }),
  };
}

type Schemas = ReturnType<typeof membershipSchemas<'group' | 'role'>>;

export type Membership = z.infer<Schemas['item']>;
export type ListedMembership = z.infer<Schemas['listed']>;
export type MembershipReplacement = z.input<Schemas['replacement']>;
export type MembershipAmendment = z.input<Schemas['amendment']>;
