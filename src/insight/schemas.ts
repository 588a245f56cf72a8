import * as z from 'zod';
import { checkRequest, isV1Topic, LIMITS, requestFields, userSchema } from '../policy/index.ts';

const { access, operation, resource, targetCluster, subscription, address, at } = requestFields;

/** What `who-can` is asked, as people write it. */
export const targetSchema = z
  .strictObject({ access, operation, resource, targetCluster, subscription, address, at })
  .check(({ value, issues }) => {
    if (value.access || value.operation) checkRequest({ value: { ...value, user: '' }, issues });
  })
  .refine(({ resource = '' }) => !isV1Topic(resource), {
    path: ['resource'],
    error: "no policy can name a topic with a v1 name; only a cluster's admins reach it",
  });

/** What `what-can` is asked. */
export const askerSchema = z.strictObject({
  user: userSchema,
  tokenGroups: z.array(z.string().max(LIMITS.textLength)).max(LIMITS.listEntries).optional(),
  address,
  at,
});
