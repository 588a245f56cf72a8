import * as z from 'zod';
import { label, time } from './fields.ts';
import { SNAPSHOT_TYPE } from './snapshots.ts';

const roles = z.array(z.string()).transform((names) => names.toSorted());

const reportFields = {
  instance: label,
  session: label,
  version: z.string(),
  pulsarVersion: z.string().optional(),
  cluster: z.string(),
  formats: z.array(z.int()).optional().describe('The snapshot formats that it reads'),
  broker: z.string().optional().describe("Its broker's id; absent in a proxy or a worker"),
  liveBrokers: z.array(z.string()).optional().describe("The ids of its cluster's live brokers"),
  authorizes: z.boolean().optional().describe('Whether `authorizationEnabled` is on'),
  stopping: z.boolean().optional(),
  cutOffUnfinished: z.string().optional().describe('Why a refused client may still be attached'),
  proxyHidesTokens: z.boolean().optional(),
  snapshot: z
    .object({
      revision: z.int(),
      issuedAt: time,
      certifiedAt: time,
      fingerprint: z.string().optional().describe('Of the root key under which it was verified'),
      serviceId: z.string().optional(),
      revisionId: z.string().optional(),
    })
    .optional(),
  refused: z.object({ cause: z.string() }).optional(),
  cutOff: z.boolean(),
  verifiesTokens: z.boolean(),
  superUserRoles: z.array(z.string()),
  proxyRoles: z.array(z.string()),
  anonymousUserRole: z.string().optional(),
  previousProvider: z
    .string()
    .max(500)
    .optional()
    .describe('What modes `shadow` and `overlay` ask'),
  unlistedRoutes: z
    .array(z.string().max(1024))
    .max(100)
    .optional()
    .describe('REST routes that were called, and that the table of routes lacks'),
  spoolBytes: z.int(),
  lostEvents: z.int(),
};

const syncSchema = z.object({
  ...reportFields,
  superUserRoles: roles,
  proxyRoles: roles,
  waitMs: z.int().min(0).max(60_000),
  parts: z.array(z.string()).max(1024).default([]).describe('The digests of those it holds'),
});

const agentSchema = z
  .object({
    ...reportFields,
    status: z.enum(['current', 'behind', 'held', 'outdated', 'silent', 'stopped']),
    problem: z.string().optional().describe('What keeps it from being `current`, if that is known'),
    tokenId: z.string(),
    ahead: z
      .boolean()
      .optional()
      .describe("Its snapshot is not in the server's history, nor examined yet"),
    tokenFingerprint: z.string().describe('Of the root key that its token pins'),
    trustsRetiredRoot: z.boolean().describe('By its token, or by the snapshot that it holds'),
    startedAt: time,
    seenAt: time,
  })
  .meta({ id: 'Agent' });

const unguardedSchema = z
  .object({
    instance: z.string().describe("The broker's id or, if it has an idle agent, that one's name"),
    cluster: z.string(),
    broker: z.string().describe("The broker's id").optional(),
    status: z.literal('unguarded'),
    problem: z.string(),
    tokenId: z.string().optional().describe("Its idle agent's"),
    trustsRetiredRoot: z.boolean().optional(),
    seenAt: time,
  })
  .meta({ id: 'UnguardedBroker' });

const agentListSchema = z.array(z.union([agentSchema, unguardedSchema]));

export const agentCountsSchema = z.object({
  current: z.int(),
  behind: z.int(),
  held: z.int(),
  outdated: z.int(),
  silent: z.int(),
  unguarded: z.int(),
});

const waitSchema = z.strictObject({
  timeoutMs: z.int().min(0).max(60_000).default(20_000),
  only: z.literal('revocations').optional().describe('Count agents that are `held` too'),
});

const rolloutSchema = z.object({
  revision: z.int(),
  complete: z.boolean().describe('Whether every live broker enforces it, and there is one'),
  applied: z.array(z.string()),
  behind: z.array(z.string()).describe('Live agents that had not applied it in time'),
  held: z.array(z.string()).describe('Agents that keep a later snapshot, and get only revocations'),
  silent: z.array(z.string()).describe('Agents that stopped calling before they had it'),
  outdated: z.array(z.string()).describe('Agents that are too old for this server'),
  unguarded: z.array(z.string()).describe('Live brokers that no agent guards'),
});

const agentTokenSchema = z.object({
  id: z.string(),
  name: z.string(),
  createdAt: time,
  createdBy: z.string(),
  revokedAt: time.nullable(),
  fingerprint: z.string().describe('Of the root key that it pins'),
  pinsRetiredRoot: z.boolean(),
});

const issuedAgentTokenSchema = agentTokenSchema.extend({
  token: z.string().describe('Shown this once'),
});

export const agentContract = {
  listAgents: {
    summary: 'List agents, and live brokers that have none',
    response: agentListSchema,
  },
  forgetAgent: { summary: 'Forget an agent whose broker is gone', empty: 204 },
  rollout: {
    summary: 'Wait until every broker enforces the current snapshot',
    body: waitSchema,
    response: rolloutSchema,
  },
  listAgentTokens: { summary: 'List agent tokens', response: z.array(agentTokenSchema) },
  createAgentToken: {
    summary: 'Issue an agent token',
    body: z.strictObject({ name: label }),
    response: issuedAgentTokenSchema,
  },
  revokeAgentToken: { summary: 'Revoke an agent token', response: agentTokenSchema },
  sync: {
    summary: 'Report status, and wait for a newer snapshot',
    body: syncSchema,
    media: [SNAPSHOT_TYPE],
    empty: 204,
  },
  sendSnapshot: {
    summary: "Hand over a snapshot that is not in the server's history",
    query: z.strictObject({ instance: label }),
    upload: SNAPSHOT_TYPE,
    bodyBytes: 256 * 1024 * 1024,
    empty: 204,
  },
  sendEvents: {
    summary: 'Store a batch of access events, exactly once',
    unparsed: true,
    bodyBytes: 8 * 1024 * 1024,
    response: z.object({ stored: z.int(), malformed: z.int() }),
  },
} as const;

export type Agent = z.infer<typeof agentSchema>;
export type UnguardedBroker = z.infer<typeof unguardedSchema>;
export type ListedAgent = Agent | UnguardedBroker;
export type AgentCounts = z.infer<typeof agentCountsSchema>;
export type Rollout = z.infer<typeof rolloutSchema>;
export type AgentToken = z.infer<typeof agentTokenSchema>;
export type IssuedAgentToken = z.infer<typeof issuedAgentTokenSchema>;
