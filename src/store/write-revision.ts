import { type Change, type Plan, scopeOf, tally } from '../changes/index.ts';
import { chunks, insertAll } from './database.ts';
import { record } from './journal.ts';
import type { Database, Tables } from './schema.ts';
import { nextIssuedAt, type ServiceRow } from './services.ts';

/** Who makes a revision, and why. */
export interface Authorship {
  author: string;
  /** Such as `apply`, `rollback` or `revoke`. */
  action: string;
  message?: string;
  /** The source that it renames. */
  renamed?: { source: string; to: string | null };
}

const NAMED_IN_JOURNAL = 5;

/** Stores a revision's changes, its items and its entries in the history and the journal. */
export async function writeRevision(
  transaction: Database,
  { id: serviceId, name: service }: ServiceRow,
  { id, author, action, message }: Authorship & { id: string },
  { after: { revision }, changes, source }: Plan,
): Promise<void> {
  const time = Date.now();
  const rows = changes.map((change): Tables['changes'] => ({
    serviceId,
    revision,
    kind: change.kind,
    name: change.name,
    before: change.before && JSON.stringify(change.before),
    after: change.after && JSON.stringify(change.after),
    scope: scopeOf(change)?.join('/') ?? null,
  }));
  await insertAll(transaction, 'changes', rows);

  const written = rows.filter((row) => row.after !== null);
  await insertAll(
    transaction,
    'items',
    written.map(({ kind, name, after }) => ({ serviceId, kind, name, item: after })),
    'on conflict ("serviceId", kind, name) do update set item = excluded.item',
  );
  const removed = rows.filter((row) => row.after === null);
  for (const kind of new Set(removed.map((row) => row.kind))) {
    for (const names of chunks(removed.filter((row) => row.kind === kind).map((row) => row.name))) {
      await transaction
        .deleteFrom('items')
        .where((eb) => eb.and({ serviceId, kind }))
        .where('name', 'in', names)
        .execute();
    }
  }

  await transaction
    .insertInto('revisions')
    .values({ serviceId, revision, id, time, author, action, source, message, ...tally(changes) })
    .execute();
  await transaction
    .updateTable('services')
    .set({ revision, revisionId: id, issuedAt: nextIssuedAt() })
    .where('id', '=', serviceId)
    .execute();
  const detail = `revision ${revision}: ${summarize(changes)}${message ? ` (${message})` : ''}`;
  await record(transaction, { actor: author, action, service, detail });
}

function summarize(changes: readonly Change[]): string {
  const named = changes.slice(0, NAMED_IN_JOURNAL).map(({ kind, name, before, after }) => {
    const verb = after ? (before ? 'changed' : 'added') : 'removed';
    const isShort = kind === 'mode' || kind === 'revocation';
    return `${verb} ${kind} ${name}${isShort ? ` ${JSON.stringify((after ?? before)?.value)}` : ''}`;
  });
  const more = changes.length - named.length;
  return named.join(', ') + (more > 0 ? ` and ${more} more` : '');
}
