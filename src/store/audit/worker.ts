import { workerData } from 'piscina';
import { Refusal, type RefusalCode } from '../../changes/index.ts';
import { type Location, openDatabase } from '../database.ts';
import { activity } from './activity.ts';
import { presentOf } from './clock.ts';
import { comesOfFullDisk, NO_ROOM, NoRoom, releaseRoom, requireRoom } from './disk.ts';
import { type Delivery, ingest } from './intake.ts';
import { keepTime, prune } from './prune.ts';
import { rollUp } from './roll-up.ts';
import { AUDIT_FILE, type AuditDatabase, type AuditTables } from './schema.ts';
import { eventWithToken, follow, search } from './search.ts';
import { sightings } from './sightings.ts';
import { measure, trim } from './trim.ts';
import { uses } from './uses.ts';

const location = workerData as Location;

const JOBS = {
  connect: (db: AuditDatabase, _: null) => db.connection().execute(async () => {}),
  close: (db: AuditDatabase, _: null) => db.destroy(),
  async ingest(db: AuditDatabase, { reserve, ...delivery }: Delivery & { reserve?: number }) {
    await requireRoom(db, delivery.body.length, reserve);
    return ingest(db, delivery);
  },
  rollUp,
  presentOf,
  keepTime,
  prune,
  trim,
  measure,
  releaseRoom,
  search,
  follow,
  uses,
  sightings,
  eventWithToken,
  activity,
};

export type Jobs = typeof JOBS;

/** An error's own fields do not survive the way between threads, so they travel as plain data. */
export interface Failure {
  message: string;
  code?: string;
  refusal?: RefusalCode;
}

const db = openDatabase<AuditTables>(location, AUDIT_FILE);

export default async function carryOut({ job, input }: { job: keyof Jobs; input: never }) {
  try {
    return await JOBS[job](db, input);
  } catch (error) {
    throw failureOf(error);
  }
}

function failureOf(error: unknown): Failure {
  const { message, code } = error as NodeJS.ErrnoException;
  if (error instanceof NoRoom) return { message, code: NO_ROOM };
  if (!comesOfFullDisk(error, location)) {
    return { message, code, refusal: error instanceof Refusal ? error.code : undefined };
  }
  return { message: "the disk of the server's audit trail is full", code: NO_ROOM };
}
