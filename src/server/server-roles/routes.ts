import { Refusal } from '../../changes/index.ts';
import { quote } from '../../policy/index.ts';
import type { Handlers } from '../handlers.ts';

export const serverRoleHandlers = {
  async listMembers({ store, caller }) {
    const members = await store.members.list();
    return members.map((it) => ({ ...it, yours: caller.members?.includes(it.name) || undefined }));
  },

  async setMember({ store, params: { member }, query, body, caller }) {
    if (!/[\s,;](user|token-group):/.test(member))
      return store.members.put(member, body, caller.name, query.replace ? {} : { was: null });
    throw new Refusal('invalid', `${quote(member)} looks like several members`, {
      hint: 'give each its server role on its own',
    });
  },

  removeMember: ({ store, params, caller }) => store.members.delete(params.member, caller.name),
} satisfies Partial<Handlers>;
