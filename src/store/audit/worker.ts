import { parentPort, workerData } from 'node:worker_threads';
import { type Location, openDatabase } from '../database.ts';
import { Refusal, type RefusalCode } from '../refusal.ts';
import { activity } from './activity.ts';
import { ingest } from './intake.ts';
import { prune } from './prune.ts';
import { rollUp } from './roll-up.ts';
import { AUDIT_FILE, type AuditDatabase, type AuditTables } from './schema.ts';
import { follow, search, uses } from './search.ts';
import { sightings } from './sightings.ts';

const JOBS = {
  close: (db: AuditDatabase, _: null) => db.destroy(),
  ingest,
  rollUp,
  prune,
  search,
  follow,
  uses,
  sightings,
  activity,
};

export type Jobs = typeof JOBS;

export interface Order {
  id: number;
  job: keyof Jobs;
  input: unknown;
}

export interface Answer {
  id: number;
  output?: unknown;
  /** An error's own fields do not survive the way between threads, so they travel apart. */
  failure?: { message: string; code?: string; refusal?: RefusalCode };
}

const db = openDatabase<AuditTables>(workerData as Location, AUDIT_FILE);

async function carryOut({ id, job, input }: Order): Promise<Answer> {
  try {
    return { id, output: await JOBS[job](db, input as never) };
  } catch (error) {
    const { message, code } = error as NodeJS.ErrnoException;
    const refusal = error instanceof Refusal ? error.code : undefined;
    return { id, failure: { message, code, refusal } };
  }
}

parentPort?.on('message', async (order: Order) => parentPort?.postMessage(await carryOut(order)));
