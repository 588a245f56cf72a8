import { EVENT_LAYOUT, exported, JOURNAL_LAYOUT, type Layout, why } from '../api/export.ts';
import { restCallOf } from '../api/rest-call.ts';
import type { AuditEvent, JournalEntry } from '../client/index.ts';
import { changeAsOcsf, eventAsOcsf } from './ocsf.ts';
import { printTable } from './output.ts';
import { showTime } from './values.ts';

export const FORMATS = ['table', 'json', 'jsonl', 'csv', 'ocsf'] as const;

export type Format = (typeof FORMATS)[number];

interface View<T> extends Layout<T> {
  ocsf(record: T): object;
  header: string[];
  row(record: T): (string | number | null | undefined)[];
  /** A last column, which a table has only if one of its records does. */
  extra?: { header: string; cell(record: T): string | undefined };
}

export const EVENTS: View<AuditEvent> = {
  ...EVENT_LAYOUT,
  ocsf: eventAsOcsf,
  header: 'TIME OUTCOME COUNT USER OPERATION RESOURCE SUBSCRIPTION ADDRESS WHY'.split(' '),
  row: (event) => [
    showTime(event.time),
    outcomeOf(event),
    event.count,
    event.user,
    event.operation,
    event.resource ?? event.cluster,
    event.subscription,
    event.address,
    why(event),
  ],
  extra: { header: 'REST CALL', cell: restCallOf },
};

export const JOURNAL: View<JournalEntry> = {
  ...JOURNAL_LAYOUT,
  ocsf: changeAsOcsf,
  header: ['TIME', 'BY', 'ACTION', 'SERVICE', 'DETAIL'],
  row: (entry) => [showTime(entry.time), entry.actor, entry.action, entry.service, entry.detail],
};

/** Writes records as they come, no faster than the output is read. Returns their number. */
export async function writeRecords<T>(
  pages: AsyncIterable<T[]>,
  view: View<T>,
  format: Format,
): Promise<number> {
  // There may be no end to them, and with the reader gone there is no point.
  process.stdout.once('error', () => process.exit());
  let count = 0;
  async function* counting() {
    for await (const page of pages) {
      count += page.length;
      if (page.length > 0) yield page;
    }
  }
  if (format === 'table') {
    for await (const page of counting()) {
      printPage(page, view);
      await write('');
    }
  } else {
    const texts =
      format === 'ocsf'
        ? exported(counting(), { ...view, fields: view.ocsf }, 'jsonl')
        : exported(counting(), view, format);
    for await (const text of texts) await write(text);
  }
  return count;
}

function printPage<T>(page: T[], { header, row, extra }: View<T>): void {
  const extras = extra && page.some(extra.cell) ? [extra] : [];
  printTable(
    [...header, ...extras.map((column) => column.header)],
    page.map((record) => [...row(record), ...extras.map((column) => column.cell(record))]),
  );
}

/** Resolves once this and all before it has left the process. */
function write(text: string): Promise<void> {
  return new Promise((resolve) => process.stdout.write(text, (error) => error || resolve()));
}

function outcomeOf({ kind, allowed }: AuditEvent): string {
  if (kind === 'access' || kind === 'sign-in') return allowed ? 'allowed' : 'refused';
  return kind;
}
