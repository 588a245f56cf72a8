import {
  type Document,
  isMap,
  isNode,
  isScalar,
  isSeq,
  LineCounter,
  parseAllDocuments,
  visit,
  type YAMLError,
  type YAMLSeq,
} from 'yaml';
import { LIMITS } from './fields.ts';
import type { Reading } from './issues.ts';
import { type Path, type Problem, quote } from './problem.ts';

/** A file's name, as messages should show it, and its content. */
export interface SourceFile {
  file: string;
  text: string;
}

/** One document of a YAML or JSON file. */
export interface SourceDocument {
  content: unknown;
  /** The problem with the file, line and column of its path. */
  locate(problem: Problem): Problem;
}

const QUOTE_IT = 'put text that starts with `*`, or holds `{`, `[` or `,`, in quotes';

/** A formatter folds only text that is longer than this over two lines. */
const UNFOLDED_LENGTH = 60;

/** Reads the documents of a YAML or JSON file. Numbers stay as written: `007` is a name. */
export function readDocuments({ file, text }: SourceFile): Reading<SourceDocument[]> {
  if (text.length > LIMITS.fileBytes) {
    return { problems: [{ file, path: [], message: `larger than ${LIMITS.fileBytes} bytes` }] };
  }
  const lineCounter = new LineCounter();
  const place = (offset = 0) => {
    const { line, col } = lineCounter.linePos(offset);
    return { file, line, column: col };
  };
  const options = { lineCounter, merge: true, uniqueKeys: false, prettyErrors: false };

  const plainText = text.replace(/\r\n?/g, '\n');
  const documents: SourceDocument[] = [];
  for (const document of parseAllDocuments(plainText, options)) {
    // What follows a syntax error is mostly its echo.
    const error = document.errors[0] ?? document.warnings[0];
    const mistakes = error ? [syntaxMistake(error, text)] : tidy(document, plainText);
    if (mistakes.length > 0) {
      return { problems: mistakes.map(({ at, ...rest }) => ({ path: [], ...rest, ...place(at) })) };
    }
    try {
      const content: unknown = document.toJS({ maxAliasCount: LIMITS.aliases });
      if (content === null) continue;
      documents.push({
        content,
        locate: (problem) => ({ ...problem, ...place(offsetOf(document, problem.path)) }),
      });
    } catch (cause) {
      const message = `cannot expand the aliases: ${cause instanceof Error ? cause.message : cause}`;
      return { problems: [{ file, path: [], message }] };
    }
  }
  if (documents.length > 0) return { value: documents, problems: [] };
  return { problems: [{ file, path: [], message: 'the file is empty' }] };
}

interface Mistake {
  at: number | undefined;
  message: string;
  hint?: string;
}

function syntaxMistake({ pos: [at], message, code }: YAMLError, text: string): Mistake {
  let hint = ['BAD_ALIAS', 'MISSING_CHAR', 'UNEXPECTED_TOKEN'].includes(code)
    ? QUOTE_IT
    : undefined;
  // What comes along when a sample is pasted from a web page or a chat.
  if (text.includes('\u00a0'))
    hint = 'the file holds no-break spaces; replace them with plain ones';
  if (/^```/m.test(text)) hint = 'remove the Markdown code fence';
  return { at, message, hint };
}

/** Turns numbers back into their text, and finds what converting to plain data would hide. */
function tidy(document: Document, text: string): Mistake[] {
  const mistakes: Mistake[] = [];
  const anchors = new Set<string>();
  visit(document, {
    Alias(_, { source, range }) {
      if (anchors.has(source)) return;
      const message = `YAML reads ${quote(`*${source}`)} as an alias`;
      mistakes.push({ at: range?.[0], message, hint: QUOTE_IT });
    },
    Value(_, node, ancestors) {
      if (node.anchor) anchors.add(node.anchor);
      if (isScalar(node) && typeof node.value === 'number') node.value = node.source;
      if (isMap(node)) mistakes.push(...keyMistakes(node.items.map((pair) => pair.key)));
      if (isSeq(node)) mistakes.push(...entryMistakes(node, text));
      // A mapping is two steps deep in the syntax tree: itself and the pair.
      if (ancestors.length <= 2 * LIMITS.nesting) return undefined;
      mistakes.push({ at: node.range?.[0], message: 'nested too deeply' });
      return visit.BREAK;
    },
  });
  return mistakes;
}

/** Entries that YAML has joined or split, where the result alone would pass for real names. */
function* entryMistakes({ items, flow }: YAMLSeq, text: string): Generator<Mistake> {
  const plain = items.map((it) => (isScalar(it) && it.type === 'PLAIN' ? it : undefined));
  for (const [index, entry] of plain.entries()) {
    if (!entry?.range) continue;
    const [at, end] = entry.range;
    const written = entry.source ?? '';
    if (written.length <= UNFOLDED_LENGTH && text.slice(at, end).includes('\n')) {
      const message = `${quote(written)} looks like several entries run together`;
      yield { at, message, hint: 'line up the `-` of each, or put one name on one line' };
    } else if (
      flow &&
      /^(O|OU|DC|C|L|ST)=/.test(written) &&
      plain[index - 1]?.source?.includes('=')
    ) {
      yield { at, message: `a comma makes ${quote(written)} an entry of its own`, hint: QUOTE_IT };
    }
  }
}

function* keyMistakes(keys: unknown[]): Generator<Mistake> {
  const seen = new Set<string>();
  for (const key of keys) {
    const at = isNode(key) ? key.range?.[0] : undefined;
    const name = isScalar(key) ? key.source?.trim() : undefined;
    if (name === undefined) yield { at, message: 'a key must be plain text', hint: QUOTE_IT };
    else if (name === '__proto__') yield { at, message: '`__proto__` cannot be a key' };
    else if (seen.has(name)) yield { at, message: `repeated key ${quote(name)}` };
    else seen.add(name);
  }
}

/** Where the entry at `path` starts, or else the nearest entry around it. */
function offsetOf(document: Document, path: Path): number | undefined {
  let node: unknown = document.contents;
  let start = node;
  for (const step of path) {
    if (isSeq(node)) {
      node = node.items[Number(step)];
      start = node ?? start;
    } else if (isMap(node)) {
      const pair = node.items.find(({ key }) => isScalar(key) && key.source?.trim() === step);
      node = pair?.value;
      start = pair?.key ?? start;
    }
  }
  return isNode(start) ? start.range?.[0] : undefined;
}
