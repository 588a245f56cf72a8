import { randomUUID } from 'node:crypto';
import { sql } from 'kysely';
import { Refusal } from '../changes/index.ts';
import type { Announcer } from './announcer.ts';
import { record } from './journal.ts';
import type { Database, Tables } from './schema.ts';

export type ServiceRow = Tables['services'];

export function newService(name: string, type: string): ServiceRow {
  const now = Date.now();
  return {
    id: randomUUID(),
    name,
    type,
    revision: 0,
    revisionId: '',
    issuedAt: now,
    createdAt: now,
  };
}

/** The next value of `issuedAt`: the time, unless that would not be above both the last and `floor`. */
export function nextIssuedAt(floor = 0) {
  const least = Math.max(Date.now(), floor + 1);
  return sql<number>`case when "issuedAt" < ${least} then ${least} else "issuedAt" + 1 end`;
}

/** The Pulsar installations that a server guards. */
export class Services {
  readonly #db: Database;
  readonly #announcer: Announcer;

  constructor(db: Database, announcer: Announcer) {
    this.#db = db;
    this.#announcer = announcer;
  }

  list(): Promise<ServiceRow[]> {
    return this.#db.selectFrom('services').selectAll().orderBy('name').execute();
  }

  find(by: 'id' | 'name', value: string): Promise<ServiceRow | undefined> {
    return this.#db.selectFrom('services').selectAll().where(by, '=', value).executeTakeFirst();
  }

  create(name: string, type: string, actor: string): Promise<ServiceRow> {
    return this.#db.transaction().execute(async (transaction) => {
      const service = await transaction
        .insertInto('services')
        .values(newService(name, type))
        .onConflict((conflict) => conflict.column('name').doNothing())
        .returningAll()
        .executeTakeFirst();
      if (!service) throw new Refusal('conflict', `there is already a service \`${name}\``);
      await record(transaction, { actor, action: 'service.create', service: name, detail: type });
      return service;
    });
  }

  /** Deletes a service with its policies, history and agent tokens. */
  async delete({ id, name, revision }: ServiceRow, actor: string): Promise<void> {
    await this.#announcer.transaction(async (transaction, announce) => {
      await transaction.deleteFrom('services').where('id', '=', id).execute();
      const detail = `at revision ${revision}`;
      await record(transaction, { actor, action: 'service.delete', service: name, detail });
      announce(id);
    });
  }

  /** Has a service's snapshot issued anew, later than one that an agent holds. */
  async reissue(serviceId: string, laterThan: number): Promise<void> {
    await this.#announcer.transaction(async (transaction, announce) => {
      await transaction
        .updateTable('services')
        .set({ issuedAt: nextIssuedAt(laterThan) })
        .where('id', '=', serviceId)
        .where('issuedAt', '<=', laterThan)
        .execute();
      announce(serviceId);
    });
  }
}
