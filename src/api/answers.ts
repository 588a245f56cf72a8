// What `src/insight` finds, as the API gives it. docs/reference/answers.md explains each answer.

import * as z from 'zod';
import { CAVEATS, FACTORS } from '../insight/index.ts';
import { ACCESS_TYPES, policySchema } from '../policy/index.ts';
import { accessTypes, decisionSchema } from './check.ts';
import { modeShifts, names, time, tokenGroups } from './fields.ts';

const text = z.string().optional();
const { allowed, code, policy, shadowed } = decisionSchema.shape;
const place = { resource: text, cluster: text };
const location = {
  ...place,
  alsoIn: names.optional().describe('It is only the part of that which lies in each of these too'),
};
const rights = {
  access: accessTypes,
  operations: names
    .optional()
    .describe('Single operations that do not follow from the access types'),
};
const withGroups = names
  .optional()
  .describe('Only for a token that has one or more of these groups');
const dependsOn = z.array(z.enum(FACTORS)).describe('Empty if it holds in all circumstances');
const lastUsed = time.nullable();

const dated = z.object({
  revision: z.int().describe('The revision that the answer is about'),
  since: time.describe('The start of the recorded use that was read'),
});

const qualified = dated.extend({
  exhaustive: z.boolean().describe('Whether nothing can be missing'),
  caveats: z.array(
    z.object({
      code: z.enum(Object.keys(CAVEATS) as (keyof typeof CAVEATS)[]),
      message: z.string(),
    }),
  ),
});

const request = z.object({
  user: z.string(),
  access: z.enum(ACCESS_TYPES).optional(),
  operation: text,
  resource: text,
  targetCluster: text,
  subscription: text,
  address: text,
  tokenGroups: tokenGroups.readonly().optional(),
});

const example = request
  .extend({ at: text })
  .meta({ id: 'Example', description: 'A request for `check` that shows it' })
  .optional();

const ruling = z.object({
  allowed,
  code,
  policy,
  via: text.describe('The subject by which that policy names the client'),
  dependsOn,
  withGroups,
  limitedBy: names.optional().describe('The deny policies that take it away in some circumstances'),
  subscriptions: names.optional(),
  addresses: names.optional(),
  validUntil: text,
  ...rights,
});

const clients = z.array(
  z
    .object({
      user: z.string(),
      lastSeen: time,
      shadowed,
      accessCount: z.int(),
      accesses: z
        .array(
          z.object({
            operation: z.string(),
            ...place,
            subscription: text,
            addresses: names,
            count: z.int(),
            lastSeen: time,
            question: request
              .extend({ forClient: z.boolean().optional(), brokerCluster: text })
              .describe('All that was asked the last time'),
            code,
            policy,
            shadowed,
          }),
        )
        .describe('The latest first. An impact that is not `whole` has 20, of `accessCount`'),
    })
    .meta({ id: 'AffectedClient' }),
);

const shift = z
  .object({
    subjects: names.describe('Unless `whole` was asked for, the first 100 of `subjectCount`'),
    subjectCount: z.int(),
    ...rights,
    ...location,
    policy,
    dependsOn,
    withGroups,
    unknownGroups: z
      .literal(true)
      .optional()
      .describe('Only for a client whose token groups are unknown'),
    example,
  })
  .meta({ id: 'Shift' });

export const impactSchema = qualified
  .extend({
    gains: z.array(shift),
    losses: z.array(shift),
    cutOff: clients,
    totals: z
      .object({ gains: z.int(), losses: z.int(), cutOff: z.int() })
      .describe('Unless `whole` was asked for, each list holds its first 1,000 of this many'),
    replayed: z.int().describe('How many recorded uses were replayed'),
    warnings: z
      .array(z.object({ policy: z.string(), message: z.string(), hint: text }))
      .describe('Of the policies that it writes, those that can never apply'),
  })
  .meta({ id: 'Impact' });

const holder = ruling.extend({ subject: z.string(), example });
const holders = z.array(holder);

export const whoCanSchema = qualified.extend({
  allowed: holders,
  refused: holders.describe('Those whom an allow policy covers, and who are refused all the same'),
  inside: z
    .array(holder.extend(location))
    .describe('Where somebody has more, or less, on something inside the resource'),
});

export const whatCanSchema = qualified.extend({
  standing: z
    .object({ allowed, code, policy })
    .nullable()
    .describe('What settles every request alike: a superuser, a revocation, or mode `off`'),
  entitlements: z
    .array(ruling.extend({ ...location, example }))
    .describe('The widest first. Of those that cover a resource, the last counts'),
});

const grant = z.object({ policy: z.string(), subjects: names, validUntil: text, lastUsed });
const grants = z.array(grant);

export const reviewSchema = qualified.extend({
  access: z.array(ruling.extend({ subject: z.string(), ...location, lastUsed })),
  next: z.int().nullable(),
  superusers: z.array(z.object({ subject: z.string(), code, policy, lastUsed })),
  unused: grants,
  redundant: z
    .array(grant.extend({ coveredBy: names }))
    .describe('Used, though the policies that each names allow all of that use too'),
  used: grants.describe('The other allow policies'),
  endingSoon: grants,
});

export const suggestionSchema = qualified.extend({
  policies: z.array(policySchema),
  administration: z
    .array(z.object({ policy: z.string(), rights: names }))
    .describe('Those of them that allow more than ordinary clients need, and what that is'),
  uncovered: clients.describe('The use that no allow policy can let through'),
});

export const draftSchema = dated.extend({
  decision: decisionSchema,
  policies: z.array(policySchema).describe('Each alone would allow it; the weakest is first'),
});

export const shadowReportSchema = qualified.extend({
  wouldBreak: clients,
  wouldGain: clients,
  tenants: z.array(
    z.object({
      tenant: z.string().nullable().describe('Null for calls that concern the whole cluster'),
      mode: z.enum(['shadow', 'overlay']),
      clients: z.int(),
      wouldBreak: z.int(),
      wouldGain: z.int(),
    }),
  ),
});

export const modeImpactSchema = qualified.extend({
  shifts: modeShifts.describe('Where the mode that is in effect changes'),
  refusedByPolicies: clients,
  refusedByGrants: clients.describe(
    "Pulsar's own grants would refuse them. `code` and `policy` are not the cause",
  ),
  unknown: clients.describe("They would need one of Pulsar's own grants, and may not have it"),
  grantsUnknown: text.describe("Why Pulsar's own grants are not known"),
  replayed: z.int().describe('How many recorded uses there are where the mode changes'),
});

export type Shift = z.infer<typeof shift>;
export type Impact = z.infer<typeof impactSchema>;
export type WhoCan = z.infer<typeof whoCanSchema>;
export type WhatCan = z.infer<typeof whatCanSchema>;
export type Review = z.infer<typeof reviewSchema>;
export type Suggestion = z.infer<typeof suggestionSchema>;
export type Draft = z.infer<typeof draftSchema>;
export type ModeImpact = z.infer<typeof modeImpactSchema>;
export type ShadowReport = z.infer<typeof shadowReportSchema>;
