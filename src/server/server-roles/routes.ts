import type { Handlers } from '../handlers.ts';

export const serverRoleHandlers = {
  listMembers: ({ store }) => store.members.list(),
  setMember: ({ store, params, body, caller }) =>
    store.members.put(params.member, body, caller.name),
  removeMember: ({ store, params, caller }) => store.members.delete(params.member, caller.name),
} satisfies Partial<Handlers>;
