import { pipeline, Readable } from 'node:stream';
import { createGzip } from 'node:zlib';
import { BACKUP_TYPE } from '../../api/snapshots.ts';
import { backUp } from '../../store/backup.ts';
import type { Handlers } from '../handlers.ts';

export const backupHandlers = {
  async backup({ store, query: { events }, caller, reply }) {
    const detail = events ? 'with access events' : 'without access events';
    await store.journal.record({ actor: caller.name, action: 'backup.download', detail });
    const lines = Readable.from(backUp(store.location, events), { highWaterMark: 1 });
    reply.type(BACKUP_TYPE);
    // A failure destroys the stream, which fastify logs before it cuts the answer short.
    return pipeline(lines, createGzip({ level: 3 }), () => {});
  },
} satisfies Partial<Handlers>;
