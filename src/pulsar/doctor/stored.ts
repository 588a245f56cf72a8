// What an earlier version stored, and this one would refuse. It stays in force as it was written.

import type * as z from 'zod';
import {
  groupMembersSchema,
  policySchema,
  quote,
  readWith,
  roleMembersSchema,
} from '../../policy/index.ts';
import type { Installation, Trap } from './model.ts';

const id = 'stored-mistake';

export function* storedMistakes({ state }: Installation): Generator<Trap> {
  if (!state) return;
  for (const policy of state.policies) {
    yield* mistakesIn(`policy ${policy.name}`, policySchema, policy);
  }
  for (const [name, members] of Object.entries(state.groups)) {
    yield* mistakesIn(`group ${name}`, groupMembersSchema, members);
  }
  for (const [name, members] of Object.entries(state.roles)) {
    yield* mistakesIn(`role ${name}`, roleMembersSchema, members);
  }
  for (const { user } of state.revocations ?? []) {
    if (!user?.startsWith('user:')) continue;
    yield {
      id,
      where: 'the revocations',
      problem: `one stops a user who is literally named ${quote(user)}, and not ${quote(user.slice('user:'.length))}`,
      fix: 'unless that is the real name, revoke the user again, and undo this one',
    };
  }
}

function* mistakesIn(where: string, schema: z.ZodType, value: unknown): Generator<Trap> {
  for (const { message, hint = 'correct it' } of readWith(schema, value).problems) {
    yield { id, where, problem: message, fix: hint };
  }
}
