// Every route of the API, and who may call it. The client loads this file and no schema, so it
// imports nothing.

const PUBLIC = 'public';
const AGENTS = 'agent';
const ADMINISTRATORS = ['administrator'] as const;
const OVERSEERS = ['administrator', 'auditor'] as const;
const EDITORS = ['administrator', 'owner'] as const;
const ALL_ROLES = ['administrator', 'auditor', 'owner'] as const;
/** A requester has no server role, and may ask for access in some service. */
const SIGNED_IN = [...ALL_ROLES, 'requester'] as const;

const SERVICE = '/services/:service';

export const API_ROOT = '/api/v1';

/** In every answer. Servers of 0.1 do not send it. */
export const VERSION_HEADER = 'beamgate-version';

/** In every answer about a service whose brokers keep a later snapshot. It holds the name. */
export const RECOVERING_HEADER = 'beamgate-recovering';

export const ENDPOINTS = {
  getSession: ['GET', '/session', PUBLIC],
  openSession: ['POST', '/session', PUBLIC],
  closeSession: ['DELETE', '/session', PUBLIC],
  beginSignOn: ['GET', '/session/oidc', PUBLIC],
  finishSignOn: ['GET', '/session/callback', PUBLIC],

  listServices: ['GET', '/services', ALL_ROLES],
  createService: ['POST', '/services', ADMINISTRATORS],
  getService: ['GET', SERVICE, ALL_ROLES],
  deleteService: ['DELETE', SERVICE, ADMINISTRATORS],
  setMode: ['PUT', `${SERVICE}/mode`, ADMINISTRATORS],
  modeImpact: ['GET', `${SERVICE}/mode/impact`, OVERSEERS],
  getQuotas: ['GET', `${SERVICE}/quotas`, ALL_ROLES],
  setQuota: ['PUT', `${SERVICE}/quotas`, ADMINISTRATORS],
  getRecovery: ['GET', `${SERVICE}/recovery`, OVERSEERS],
  recoveryImpact: ['GET', `${SERVICE}/recovery/impact`, OVERSEERS],
  recover: ['POST', `${SERVICE}/recovery`, ADMINISTRATORS],

  plan: ['POST', `${SERVICE}/plan`, ALL_ROLES],
  impact: ['POST', `${SERVICE}/impact`, ALL_ROLES],
  apply: ['POST', `${SERVICE}/apply`, EDITORS],
  planRollback: ['POST', `${SERVICE}/rollback/plan`, ALL_ROLES],
  rollbackImpact: ['POST', `${SERVICE}/rollback/impact`, ALL_ROLES],
  rollback: ['POST', `${SERVICE}/rollback`, EDITORS],
  export: ['GET', `${SERVICE}/export`, ALL_ROLES],
  listRevisions: ['GET', `${SERVICE}/revisions`, ALL_ROLES],
  getRevision: ['GET', `${SERVICE}/revisions/:revision`, ALL_ROLES],
  listSources: ['GET', `${SERVICE}/sources`, ALL_ROLES],
  renameSource: ['PATCH', `${SERVICE}/sources/:source`, EDITORS],

  searchPolicies: ['GET', `${SERVICE}/policies`, ALL_ROLES],
  createPolicy: ['POST', `${SERVICE}/policies`, EDITORS],
  getPolicy: ['GET', `${SERVICE}/policies/:name`, ALL_ROLES],
  updatePolicy: ['PUT', `${SERVICE}/policies/:name`, EDITORS],
  deletePolicy: ['DELETE', `${SERVICE}/policies/:name`, EDITORS],

  'group.list': ['GET', `${SERVICE}/groups`, ALL_ROLES],
  'group.get': ['GET', `${SERVICE}/groups/:name`, ALL_ROLES],
  'group.uses': ['GET', `${SERVICE}/groups/:name/uses`, ALL_ROLES],
  'group.put': ['PUT', `${SERVICE}/groups/:name`, EDITORS],
  'group.amend': ['PATCH', `${SERVICE}/groups/:name`, EDITORS],
  'group.delete': ['DELETE', `${SERVICE}/groups/:name`, EDITORS],
  'role.list': ['GET', `${SERVICE}/roles`, ALL_ROLES],
  'role.get': ['GET', `${SERVICE}/roles/:name`, OVERSEERS],
  'role.uses': ['GET', `${SERVICE}/roles/:name/uses`, OVERSEERS],
  'role.put': ['PUT', `${SERVICE}/roles/:name`, ADMINISTRATORS],
  'role.amend': ['PATCH', `${SERVICE}/roles/:name`, ADMINISTRATORS],
  'role.delete': ['DELETE', `${SERVICE}/roles/:name`, ADMINISTRATORS],

  listRequestable: ['GET', '/requestable', SIGNED_IN],
  getRequestRules: ['GET', `${SERVICE}/request-rules`, OVERSEERS],
  setRequestRules: ['PUT', `${SERVICE}/request-rules`, ADMINISTRATORS],
  deleteRequestRules: ['DELETE', `${SERVICE}/request-rules`, ADMINISTRATORS],
  listRequests: ['GET', `${SERVICE}/requests`, SIGNED_IN],
  createRequest: ['POST', `${SERVICE}/requests`, SIGNED_IN],
  getRequest: ['GET', `${SERVICE}/requests/:id`, SIGNED_IN],
  withdrawRequest: ['POST', `${SERVICE}/requests/:id/withdraw`, SIGNED_IN],
  previewRequest: ['POST', `${SERVICE}/requests/:id/preview`, EDITORS],
  approveRequest: ['POST', `${SERVICE}/requests/:id/approve`, EDITORS],
  denyRequest: ['POST', `${SERVICE}/requests/:id/deny`, EDITORS],

  listTenants: ['GET', `${SERVICE}/tenants`, OVERSEERS],
  onboardTenant: ['POST', `${SERVICE}/tenants`, ADMINISTRATORS],

  listRevocations: ['GET', `${SERVICE}/revocations`, OVERSEERS],
  revoke: ['POST', `${SERVICE}/revocations`, ADMINISTRATORS],
  revocationDoubts: ['GET', `${SERVICE}/revocations/:id/doubts`, OVERSEERS],
  undoRevocation: ['DELETE', `${SERVICE}/revocations/:id`, ADMINISTRATORS],

  check: ['POST', `${SERVICE}/check`, ALL_ROLES],
  whoCan: ['POST', `${SERVICE}/who-can`, ALL_ROLES],
  whatCan: ['POST', `${SERVICE}/what-can`, ALL_ROLES],
  review: ['GET', `${SERVICE}/review`, ALL_ROLES],
  suggest: ['GET', `${SERVICE}/suggestions`, ALL_ROLES],
  draft: ['POST', `${SERVICE}/draft`, ALL_ROLES],
  shadowReport: ['GET', `${SERVICE}/shadow`, ALL_ROLES],

  getConnection: ['GET', `${SERVICE}/connection`, OVERSEERS],
  putConnection: ['PUT', `${SERVICE}/connection`, ADMINISTRATORS],
  deleteConnection: ['DELETE', `${SERVICE}/connection`, ADMINISTRATORS],
  testConnection: ['POST', `${SERVICE}/connection/test`, ADMINISTRATORS],
  lookup: ['GET', `${SERVICE}/lookup`, ALL_ROLES],

  searchEvents: ['GET', `${SERVICE}/events`, ALL_ROLES],
  exportEvents: ['GET', `${SERVICE}/events/export`, ALL_ROLES],
  followEvents: ['GET', `${SERVICE}/events/feed`, ALL_ROLES],
  activity: ['GET', `${SERVICE}/activity`, ALL_ROLES],
  tenantMetrics: ['GET', `${SERVICE}/metrics`, ALL_ROLES],
  journal: ['GET', '/journal', OVERSEERS],
  followJournal: ['GET', '/journal/feed', OVERSEERS],

  listAgents: ['GET', `${SERVICE}/agents`, OVERSEERS],
  forgetAgent: ['DELETE', `${SERVICE}/agents/:instance`, ADMINISTRATORS],
  rollout: ['POST', `${SERVICE}/rollout`, ALL_ROLES],
  listAgentTokens: ['GET', `${SERVICE}/agent-tokens`, OVERSEERS],
  createAgentToken: ['POST', `${SERVICE}/agent-tokens`, ADMINISTRATORS],
  revokeAgentToken: ['DELETE', `${SERVICE}/agent-tokens/:id`, ADMINISTRATORS],
  sync: ['POST', '/agent/sync', AGENTS],
  sendSnapshot: ['POST', '/agent/snapshot', AGENTS],
  sendEvents: ['POST', '/agent/events', AGENTS],

  getSnapshot: ['GET', `${SERVICE}/snapshot`, OVERSEERS],
  getKeys: ['GET', '/keys', OVERSEERS],
  rotateKey: ['POST', '/keys/rotate', ADMINISTRATORS],
  rotateRoot: ['POST', '/keys/rotate-root', ADMINISTRATORS],
  revokeRetiredTokens: ['POST', '/keys/revoke-retired-tokens', ADMINISTRATORS],
  backup: ['GET', '/backup', ADMINISTRATORS],

  listApiTokens: ['GET', '/api-tokens', OVERSEERS],
  createApiToken: ['POST', '/api-tokens', ADMINISTRATORS],
  revokeApiToken: ['DELETE', '/api-tokens/:id', ADMINISTRATORS],
  rotateApiTokens: ['POST', '/api-tokens/rotate', ADMINISTRATORS],
  endSessions: ['POST', '/sessions/end', ADMINISTRATORS],
  listMembers: ['GET', '/members', OVERSEERS],
  setMember: ['PUT', '/members/:member', ADMINISTRATORS],
  removeMember: ['DELETE', '/members/:member', ADMINISTRATORS],

  listWebhooks: ['GET', '/webhooks', OVERSEERS],
  createWebhook: ['POST', '/webhooks', ADMINISTRATORS],
  deleteWebhook: ['DELETE', '/webhooks/:name', ADMINISTRATORS],
  listDeliveries: ['GET', '/webhooks/:name/deliveries', OVERSEERS],
  testWebhook: ['POST', '/webhooks/:name/test', ADMINISTRATORS],
  retryWebhook: ['POST', '/webhooks/:name/retry', ADMINISTRATORS],
} as const;

export type Endpoint = keyof typeof ENDPOINTS;

export type Audience<E extends Endpoint = Endpoint> = (typeof ENDPOINTS)[E][2];
