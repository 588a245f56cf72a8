import { styleText } from 'node:util';

type Style = Parameters<typeof styleText>[0];

/** Escapes the characters with which users' text could forge lines or steer a terminal. */
export function printable(text: string): string {
  return text.replace(
    /[\p{Cc}\p{Bidi_Control}\p{Zl}\p{Zp}]/gu,
    (char) => `\\u${char.charCodeAt(0).toString(16).padStart(4, '0')}`,
  );
}

let recording: { printed: string[]; notes: string[] } | undefined;

/** The lines that `describe` prints and notes, which then are not written. */
export function recorded(describe: () => void): NonNullable<typeof recording> {
  recording = { printed: [], notes: [] };
  try {
    describe();
    return recording;
  } finally {
    recording = undefined;
  }
}

let noted: string[] | undefined;

/** What a job gives, and the notes that it wrote on the way. */
export async function withNotes<T>(job: () => Promise<T>): Promise<[T, string[]]> {
  const notes: string[] = [];
  noted = notes;
  try {
    return [await job(), notes];
  } finally {
    noted = undefined;
  }
}

/** Writes one line of a command's result. The style applies only on a terminal. */
export function print(line = '', style?: Style): void {
  const text = printable(line);
  if (recording?.printed.push(text)) return;
  const coloured = style && process.stdout.isTTY && process.stdout.hasColors();
  process.stdout.write(`${coloured ? styleText(style, text) : text}\n`);
}

/** Writes one line of progress or warning, apart from the result. */
export function note(line: string): void {
  const text = printable(line);
  if (recording?.notes.push(text)) return;
  noted?.push(text);
  process.stderr.write(`${text}\n`);
}

/** `1 policy`, `2 policies`. */
export function counted(count: number, one: string, many = `${one}s`): string {
  return `${count.toLocaleString('en')} ${count === 1 ? one : many}`;
}

export function printJson(value: unknown): void {
  process.stdout.write(`${JSON.stringify(value, null, 2)}\n`);
}

/** Writes rows in aligned columns under a header. An absent cell shows as a dash. */
export function printTable(
  header: readonly string[],
  rows: readonly (readonly (string | number | null | undefined)[])[],
): void {
  const cells = [header, ...rows].map((row) => row.map((cell) => printable(String(cell ?? '-'))));
  const widths = header.map((_, column) =>
    cells.reduce((width, row) => Math.max(width, row[column]?.length ?? 0), 0),
  );
  cells.forEach((row, index) => {
    const line = row.map((cell, column) => cell.padEnd(widths[column] ?? 0)).join('  ');
    print(line.trimEnd(), index === 0 ? 'bold' : undefined);
  });
}

/** Writes text as it stands, such as that of an export. */
export async function printAll(texts: AsyncIterable<string>): Promise<void> {
  for await (const text of texts) process.stdout.write(text);
}
