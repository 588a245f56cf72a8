import * as z from 'zod';
import { assignmentFields, checkAssignment, label, time } from './fields.ts';

const newApiTokenSchema = z
  .strictObject({
    name: label,
    ...assignmentFields,
    expiresAt: time.refine((at) => at > Date.now(), 'that time has passed').optional(),
  })
  .check(checkAssignment);

const apiTokenSchema = z.object({
  id: z.string(),
  name: z.string(),
  ...assignmentFields,
  createdAt: time,
  createdBy: z.string(),
  expiresAt: time.nullable(),
  revokedAt: time.nullable(),
});

const issuedApiTokenSchema = apiTokenSchema.extend({
  token: z.string().describe('Shown this once'),
});

export const apiTokenContract = {
  listApiTokens: { summary: 'List API tokens', response: z.array(apiTokenSchema) },
  createApiToken: {
    summary: 'Issue an API token',
    body: newApiTokenSchema,
    response: issuedApiTokenSchema,
  },
  revokeApiToken: {
    summary: 'Revoke an API token, by its id or its name',
    response: apiTokenSchema,
  },
} as const;

export type NewApiToken = z.input<typeof newApiTokenSchema>;
export type ApiToken = z.infer<typeof apiTokenSchema>;
export type IssuedApiToken = z.infer<typeof issuedApiTokenSchema>;
