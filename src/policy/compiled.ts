import type { AccessMask } from './access.ts';
import type { Mode } from './model.ts';
import type { Operation, Reach } from './operations.ts';

/**
 * A service compiled for deciding, as plain JSON. A snapshot holds the same in parts, with subjects
 * named rather than numbered, so a change here is a change of the snapshot's format.
 *
 * Times are milliseconds since the epoch. A resource is a list of patterns, one for each level.
 */
export interface CompiledService {
  mode: Mode;
  tenantModes: Record<string, Mode>;
  /** `user` alone, `token` with or without its `user`, or `user` and `before`. */
  revocations: { user?: string; token?: string; before?: number }[];
  operations: Record<string, Demand>;
  systemTopics: string[][];
  subjects: CompiledSubject[];
  /** In order of their names. Where several could be cited for a decision, the first is. */
  policies: CompiledPolicy[];
}

/** An entry of the operation table; see `Operation`. */
export interface Demand {
  on: Operation['on'];
  needs: AccessMask;
  reach: Reach;
  blockedBy?: AccessMask;
  open?: { topic: string[]; to: AccessMask };
}

/** Whoever matches one of the user patterns, or has one of the token groups. */
export interface CompiledSubject {
  name: string;
  users?: string[];
  tokenGroups?: string[];
}

/**
 * The index of the subject that stands for "may have any token group". Every list of subjects that
 * depends on token groups holds it, so that unknown groups cost one more lookup and no scan.
 */
export const UNKNOWN_GROUPS = 0;

/** A policy. Its subjects are ascending indexes into `CompiledService.subjects`. */
export interface CompiledPolicy {
  name: string;
  deny?: true;
  /** Kept so that an explanation can point to it. */
  disabled?: true;
  /** For an allow policy, with the types that it implies. */
  access: AccessMask;
  subjects: number[];
  resources?: string[][];
  clusters?: string[];
  subscriptions?: string[];
  addresses?: string[];
  from?: number;
  until?: number;
  exceptSubjects?: number[];
  exceptResources?: string[][];
  exceptAddresses?: string[];
}
