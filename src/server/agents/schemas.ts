import { z } from 'zod';
import { label, time } from '../schemas.ts';

const roles = z.array(z.string()).transform((names) => names.toSorted());

const reportFields = {
  instance: label,
  session: label,
  version: z.string(),
  pulsarVersion: z.string().optional(),
  cluster: z.string(),
  snapshot: z.object({ revision: z.int(), issuedAt: time, certifiedAt: time }).optional(),
  refused: z.object({ cause: z.string() }).optional(),
  cutOff: z.boolean(),
  verifiesTokens: z.boolean(),
  superUserRoles: z.array(z.string()),
  proxyRoles: z.array(z.string()),
  anonymousUserRole: z.string().optional(),
  spoolBytes: z.int(),
  lostEvents: z.int(),
};

export const syncSchema = z.object({
  ...reportFields,
  superUserRoles: roles,
  proxyRoles: roles,
  waitMs: z.int().min(0).max(60_000),
  parts: z.array(z.string()).max(1024).default([]).describe('The digests of those it holds'),
});

export const AGENT_STATUSES = ['current', 'behind', 'silent'] as const;

export const agentSchema = z
  .object({
    ...reportFields,
    status: z.enum(AGENT_STATUSES),
    tokenId: z.string(),
    startedAt: time,
    seenAt: time,
  })
  .meta({ id: 'Agent' });

export const waitSchema = z.strictObject({ timeoutMs: z.int().min(0).max(60_000).default(30_000) });

export const rolloutSchema = z.object({
  revision: z.int(),
  applied: z.array(z.string()),
  behind: z.array(z.string()).describe('Live agents that had not applied it in time'),
  silent: z.array(z.string()).describe('Agents without it that were not waited for'),
});

export const agentTokenSchema = z.object({
  id: z.string(),
  name: z.string(),
  createdAt: time,
  createdBy: z.string(),
  revokedAt: time.nullable(),
});

export const issuedAgentTokenSchema = agentTokenSchema.extend({
  token: z.string().describe('Shown this once'),
});

export type Agent = z.infer<typeof agentSchema>;
export type Rollout = z.infer<typeof rolloutSchema>;
export type AgentToken = z.infer<typeof agentTokenSchema>;
export type IssuedAgentToken = z.infer<typeof issuedAgentTokenSchema>;
