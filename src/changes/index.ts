/**
 * The rules for changing a service: contents, a proposal and an actor go in, and a plan or a refusal
 * comes out. Pure.
 */

export { type Actor, isOwner, isWithin, scopeOf, sees, seesPolicy, type Tenants } from './actor.ts';
export { Contents } from './contents.ts';
export { existing, visible } from './edits.ts';
export {
  type Change,
  type Item,
  type ItemName,
  isSame,
  type Kind,
  keyOf,
  POLICY_KINDS,
  type PolicyKind,
  tally,
} from './item.ts';
export { type Plan, planChange } from './plan.ts';
export { actionOf, type Proposal } from './proposal.ts';
export { usersOf } from './references.ts';
export { invalid, Refusal, type RefusalCode } from './refusal.ts';
export {
  describeAssignment,
  type RoleAssignment,
  SERVER_ROLES,
  type ServerRole,
} from './server-role.ts';
