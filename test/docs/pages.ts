import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';

export const ROOT = new URL('../../', import.meta.url).pathname;

/** Every page of the manual, by its path from the root. */
export const PAGES = ['.', 'docs'].flatMap((folder) =>
  readdirSync(join(ROOT, folder), { recursive: folder === 'docs' })
    .filter((file) => file.endsWith('.md'))
    .map((file) => join(folder, file)),
);

export const read = (page) => readFileSync(join(ROOT, page), 'utf8');

/** The fenced code blocks of a page, or of its section whose heading begins so. */
export function blocksOf(page, heading?: string) {
  const whole = read(page);
  const section = heading ? whole.split(/^##+ /m).find((it) => it.startsWith(heading)) : whole;
  const fences = section.matchAll(/^ *```(\w*)\n(.*?)^ *```$/gms);
  return [...fences].map(([, language, text]) => ({ language, text }));
}

export function table(header, rows) {
  const line = (cells) => `| ${cells.map((cell) => cell.replaceAll('|', '\\|')).join(' | ')} |`;
  return [line(header), `|${'---|'.repeat(header.length)}`, ...rows.map(line)].join('\n');
}
