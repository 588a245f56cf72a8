import { auditClient } from './audit.ts';
import { connectionClient } from './connection.ts';
import { insightClient } from './insight.ts';
import { path, type Transport } from './transport.ts';
import type * as T from './types.ts';

export type ServiceClient = ReturnType<typeof serviceClient>;

/** The calls that concern one service. `http` is rooted at that service. */
export function serviceClient(http: Transport) {
  return {
    get: () => http.json<T.Service>('GET', ''),
    delete: () => http.json<void>('DELETE', ''),
    setMode: (body: T.ModeChange) => http.json<T.Outcome>('PUT', '/mode', { body }),

    plan: (body: T.ProposalInput) => http.json<T.Plan>('POST', '/plan', { body }),
    apply: (body: T.ApplyInput) => http.json<T.Outcome>('POST', '/apply', { body }),
    export: (query: T.ExportQuery = {}) =>
      http.json<{ revision: number; set: T.PolicySet }>('GET', '/export', { query }),
    history: (query: T.HistoryQuery = {}) =>
      http.json<T.Revision[]>('GET', '/revisions', { query }),
    revision: (revision: number, query: T.ChangesQuery = {}) =>
      http.json<T.Revision & { changes: T.Change[] }>('GET', path`/revisions/${revision}`, {
        query,
      }),
    planRollback: (to: number) => http.json<T.Plan>('POST', '/rollback/plan', { body: { to } }),
    rollback: (body: T.RollbackInput) => http.json<T.Outcome>('POST', '/rollback', { body }),
    /** Waits until every broker enforces what the service holds now, a minute at most. */
    rollout: (timeoutMs?: number) =>
      http.json<T.Rollout>('POST', '/rollout', { body: { timeoutMs } }),

    check: (body: T.CheckInput) => http.json<T.Verdict>('POST', '/check', { body }),
    /** The signed snapshot, as `beamgate.snapshot.file` takes it. */
    snapshot: async () => (await http.send('GET', '/snapshot')).text(),

    policies: {
      search: (query: T.PolicyQuery = {}) => http.json<T.PolicyPage>('GET', '/policies', { query }),
      get: (name: string) => http.json<T.PolicyItem>('GET', path`/policies/${name}`),
      create: (policy: T.Policy, message?: string) =>
        http.json<T.Outcome>('POST', '/policies', { body: { policy, message } }),
      update: (name: string, body: { policy: T.Policy; revision: number; message?: string }) =>
        http.json<T.Outcome>('PUT', path`/policies/${name}`, { body }),
      delete: (name: string, query: T.Removal = {}) =>
        http.json<T.Outcome>('DELETE', path`/policies/${name}`, { query }),
    },
    groups: membershipClient(http.under('/groups')),
    roles: membershipClient(http.under('/roles')),

    revocations: {
      list: () => http.json<T.RevocationItem[]>('GET', '/revocations'),
      /** `holder` is whom a token names, if the revocation does not say. */
      create: (revocation: T.Revocation, message?: string, holder?: string) =>
        http.json<T.Revoked>('POST', '/revocations', { body: { revocation, message, holder } }),
      undo: (id: string, message?: string) =>
        http.json<T.Outcome>('DELETE', path`/revocations/${id}`, { query: { message } }),
    },

    agents: {
      list: () => http.json<T.ListedAgent[]>('GET', '/agents'),
      forget: (instance: string) => http.json<void>('DELETE', path`/agents/${instance}`),
    },
    agentTokens: {
      list: () => http.json<T.AgentToken[]>('GET', '/agent-tokens'),
      create: (name: string) =>
        http.json<T.IssuedAgentToken>('POST', '/agent-tokens', { body: { name } }),
      revoke: (id: string) => http.json<T.AgentToken>('DELETE', path`/agent-tokens/${id}`),
    },

    audit: auditClient(http),
    connection: connectionClient(http),
    ...insightClient(http),
  };
}

function membershipClient(http: Transport) {
  return {
    list: () => http.json<T.ListedMembership[]>('GET', ''),
    get: (name: string) => http.json<T.Membership>('GET', path`/${name}`),
    /** Creates it or, given the `revision` at which it was read, replaces it. */
    put: (name: string, body: T.MembershipReplacement) =>
      http.json<T.Outcome>('PUT', path`/${name}`, { body }),
    amend: (name: string, body: T.MembershipAmendment) =>
      http.json<T.Outcome>('PATCH', path`/${name}`, { body }),
    delete: (name: string, query: T.Removal = {}) =>
      http.json<T.Outcome>('DELETE', path`/${name}`, { query }),
  };
}
