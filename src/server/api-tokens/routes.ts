import type { Handlers } from '../handlers.ts';

export const apiTokenHandlers = {
  listApiTokens: ({ store }) => store.apiTokens.list(),
  createApiToken: ({ store, body, caller }) => store.apiTokens.issue(body, caller.name),
  revokeApiToken: ({ store, params, caller }) => store.apiTokens.revoke(params.id, caller.name),
} satisfies Partial<Handlers>;
