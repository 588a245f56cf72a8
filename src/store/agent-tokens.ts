import { Refusal } from '../changes/index.ts';
import type { Announcer } from './announcer.ts';
import { record } from './journal.ts';
import type { Database, Tables } from './schema.ts';
import { hashOf, newSecret, tokenRow } from './secrets.ts';
import type { ServiceRow } from './services.ts';

export type AgentTokenRow = Omit<Tables['agentTokens'], 'hash' | 'serviceId'>;

/** An agent's token, with its service as it stands. */
export type AgentPass = ServiceRow & { tokenId: string };

const COLUMNS = ['id', 'name', 'createdAt', 'createdBy', 'revokedAt'] as const;

/** The tokens with which agents fetch one service's snapshots and report its events. */
export class AgentTokens {
  readonly #db: Database;
  readonly #announcer: Announcer;

  constructor(db: Database, announcer: Announcer) {
    this.#db = db;
    this.#announcer = announcer;
  }

  list(serviceId: string): Promise<AgentTokenRow[]> {
    return this.#db
      .selectFrom('agentTokens')
      .select(COLUMNS)
      .where('serviceId', '=', serviceId)
      .orderBy('createdAt')
      .execute();
  }

  findUsable(token: string): Promise<AgentPass | undefined> {
    return this.#db
      .selectFrom('agentTokens')
      .innerJoin('services', 'services.id', 'agentTokens.serviceId')
      .selectAll('services')
      .select('agentTokens.id as tokenId')
      .where('hash', '=', hashOf(token))
      .where('revokedAt', 'is', null)
      .executeTakeFirst();
  }

  issue(
    service: ServiceRow,
    { name, fingerprint }: { name: string; fingerprint: string },
    actor: string,
  ): Promise<AgentTokenRow & { token: string }> {
    const token = `bga_${newSecret()}.${fingerprint}.${service.id}`;
    return this.#db.transaction().execute(async (transaction) => {
      const row = await transaction
        .insertInto('agentTokens')
        .values({ ...tokenRow(token, name, actor), serviceId: service.id })
        .returning(COLUMNS)
        .executeTakeFirstOrThrow();
      await note(transaction, service, 'create', row, actor);
      return { ...row, token };
    });
  }

  revoke(service: ServiceRow, id: string, actor: string): Promise<AgentTokenRow> {
    return this.#announcer.transaction(async (transaction, announce) => {
      const row = await transaction
        .updateTable('agentTokens')
        .set({ revokedAt: Date.now() })
        .where((eb) => eb.and({ id, serviceId: service.id }))
        .where('revokedAt', 'is', null)
        .returning(COLUMNS)
        .executeTakeFirst();
      if (!row) throw new Refusal('not-found', `there is no agent token \`${id}\` in use`);
      await note(transaction, service, 'revoke', row, actor);
      announce(service.id);
      return row;
    });
  }
}

function note(db: Database, service: ServiceRow, verb: string, row: AgentTokenRow, actor: string) {
  const detail = `${row.name} (${row.id})`;
  return record(db, { actor, action: `agent-token.${verb}`, service: service.name, detail });
}
