import { SNAPSHOT_TYPE } from '../../api/snapshots.ts';
import type { Handlers } from '../handlers.ts';

export const snapshotHandlers = {
  async getSnapshot({ publisher, service, reply }) {
    const snapshot = await publisher.snapshot(service);
    reply.type(SNAPSHOT_TYPE);
    return snapshot.bytes();
  },

  getKeys: ({ publisher }) => publisher.keyStatus(),

  async rotateKey({ store, publisher, caller }) {
    await store.keys.rotate(caller.name);
    return publisher.keyStatus();
  },
} satisfies Partial<Handlers>;
