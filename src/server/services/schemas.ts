import { z } from 'zod';
import { MODES } from '../../policy/index.ts';
import { agentCountsSchema } from '../agents/schemas.ts';
import { message, tenantName, time } from '../schemas.ts';

const slug = z
  .string()
  .regex(
    /^[a-z\d][-.\w]{0,63}$/i,
    'use up to 64 letters, digits and `-._`, a letter or digit first',
  );

export const newServiceSchema = z.strictObject({ name: slug, type: slug.default('pulsar') });

export const serviceSchema = z
  .object({
    id: z.string(),
    name: z.string(),
    type: z.string(),
    revision: z.int(),
    issuedAt: time,
    createdAt: time,
    mode: z.enum(MODES),
    tenantModes: z.record(z.string(), z.enum(['enforce', 'shadow'])),
    policies: z.int(),
    groups: z.int(),
    roles: z.int(),
    agents: agentCountsSchema,
  })
  .meta({ id: 'Service' });

export const modeChangeSchema = z.strictObject({
  mode: z.enum([...MODES, 'inherit']).describe("`inherit` has a tenant follow the service's mode"),
  tenant: tenantName.optional(),
  confirm: z.boolean().optional().describe('Needed where the result is not `enforce`'),
  message,
});

export type Service = z.infer<typeof serviceSchema>;
export type NewService = z.input<typeof newServiceSchema>;
export type ModeChange = z.infer<typeof modeChangeSchema>;
