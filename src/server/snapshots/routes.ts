import { ADMINISTRATORS, OVERSEERS } from '../access/audience.ts';
import type { Api, Context } from '../context.ts';
import { inService } from '../schemas.ts';
import { keyStatusSchema } from './schemas.ts';
import { SNAPSHOT_TYPE } from './snapshot.ts';

export function snapshotRoutes(api: Api, { store, publisher }: Context): void {
  api.get('/services/:service/snapshot', {
    config: OVERSEERS,
    schema: { summary: 'Get the signed snapshot', params: inService },
    handler: async ({ service }, reply) => {
      const snapshot = await publisher.snapshot(service);
      return reply.type(SNAPSHOT_TYPE).send(snapshot.bytes());
    },
  });

  api.get('/keys', {
    config: OVERSEERS,
    schema: {
      summary: 'Describe the keys that sign snapshots',
      response: { 200: keyStatusSchema },
    },
    handler: () => publisher.keyStatus(),
  });

  api.post('/keys/rotate', {
    config: ADMINISTRATORS,
    schema: { summary: 'Replace the signing key', response: { 200: keyStatusSchema } },
    handler: async ({ caller }) => {
      await store.keys.rotate(caller.name);
      return publisher.keyStatus();
    },
  });
}
