export type { Mode, Policy, PolicySet, Revocation } from '../policy/model.ts';
export type {
  Agent,
  AgentToken,
  IssuedAgentToken,
  ListedAgent,
  Rollout,
  UnguardedBroker,
} from '../server/agents/schemas.ts';
export type { ApiToken, IssuedApiToken, NewApiToken } from '../server/api-tokens/schemas.ts';
export type {
  ActivityQuery,
  AuditFilter,
  DownloadQuery,
  EventFeed,
  EventPage,
  FollowQuery,
  JournalEntry,
  JournalQuery,
  SearchQuery,
} from '../server/audit/schemas.ts';
export type { CheckInput, Verdict } from '../server/check/schemas.ts';
export type { Member } from '../server/members/schemas.ts';
export type {
  ListedMembership,
  Membership,
  MembershipAmendment,
  MembershipReplacement,
} from '../server/memberships/schemas.ts';
export type { PolicyItem, PolicyPage, PolicyQuery, Removal } from '../server/policies/schemas.ts';
export type {
  ApplyInput,
  ChangesQuery,
  ExportQuery,
  HistoryQuery,
  Outcome,
  Plan,
  ProposalInput,
  Revision,
  RollbackInput,
} from '../server/revisions/schemas.ts';
export type { RevocationItem, Revoked } from '../server/revocations/schemas.ts';
export type { ModeChange, NewService, Service } from '../server/services/schemas.ts';
export type { Session, SignInError } from '../server/session/schemas.ts';
export type { KeyStatus } from '../server/snapshots/schemas.ts';
export type { Activity, AuditEvent } from '../store/audit/model.ts';
export type { Change, Item } from '../store/contents.ts';
export type { ServerRole, Standing } from '../store/standing.ts';
export type * from './connection.ts';
export type * from './insight.ts';
