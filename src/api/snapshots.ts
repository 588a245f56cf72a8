import * as z from 'zod';
import { flag, time } from './fields.ts';

export const SNAPSHOT_TYPE = 'application/vnd.beamgate.snapshot';
export const BACKUP_TYPE = 'application/gzip';

const keyStatusSchema = z.object({
  fingerprint: z.string().describe('Of the root key, which agents pin'),
  certifiedAt: time.describe('When the signing key was made'),
});

export const snapshotContract = {
  getSnapshot: { summary: 'Get the signed snapshot', media: [SNAPSHOT_TYPE] },
  getKeys: { summary: 'Describe the keys that sign snapshots', response: keyStatusSchema },
  rotateKey: { summary: 'Replace the signing key', response: keyStatusSchema },
  backup: {
    summary: 'Download a backup, signing keys included, as gzipped JSON lines',
    query: z.strictObject({ events: flag.default(true) }),
    media: [BACKUP_TYPE],
  },
} as const;

export type KeyStatus = z.infer<typeof keyStatusSchema>;
