import { Refusal } from '../../changes/index.ts';
import { quote } from '../../policy/index.ts';
import type { Handlers } from '../handlers.ts';

export const serverRoleHandlers = {
  listMembers: ({ store }) => store.members.list(),
  async setMember({ store, params: { member }, body, caller }) {
    if (!/[\s,;](user|token-group):/.test(member))
      return store.members.put(member, body, caller.name);
    throw new Refusal('invalid', `${quote(member)} looks like several members`, {
      hint: 'give each its role on its own',
    });
  },

  removeMember: ({ store, params, caller }) => store.members.delete(params.member, caller.name),
} satisfies Partial<Handlers>;
