import { crc32 } from 'node:zlib';
import { compileWith, termsOf } from '../../policy/compile.ts';
import type { Policy, ServiceState } from '../../policy/index.ts';

/** The most parts that a service's policies fill, and likewise its subjects. */
const PARTS_PER_KIND = 64;

/** A policy or a subject as JSON, and the number of the part that it belongs in. */
interface Entry {
  part: number;
  json: string;
}

/** Each policy's terms, from after the opening brace. A revision keeps most policies. */
const written = new WeakMap<Policy, Entry>();

/**
 * A service's compiled state as lines of JSON. An entry's name alone says which line it is in, and
 * no line depends on the order of the others, so a small change leaves nearly all as they were.
 */
export function partsOf(state: ServiceState): string[] {
  const quoted: string[] = [];
  const { subjects, policies, ...rules } = compileWith(state, (policy, parties, table): Entry => {
    const names = (indexes: number[]) =>
      indexes.map((at) => (quoted[at] ??= JSON.stringify(table[at]?.name))).sort();
    const except = parties.exceptSubjects && `"exceptSubjects":[${names(parties.exceptSubjects)}],`;
    const { part, json } = writtenTerms(policy);
    return { part, json: `{"subjects":[${names(parties.subjects)}],${except ?? ''}${json}` };
  });
  return [
    JSON.stringify({ rules }),
    ...deal('subjects', subjects.map(entryOf)),
    ...deal('policies', policies),
  ];
}

function entryOf(value: { name: string }): Entry {
  return { part: crc32(value.name) % PARTS_PER_KIND, json: JSON.stringify(value) };
}

function writtenTerms(policy: Policy): Entry {
  let terms = written.get(policy);
  if (!terms) {
    const { part, json } = entryOf(termsOf(policy));
    terms = { part, json: json.slice(1) };
    written.set(policy, terms);
  }
  return terms;
}

function deal(kind: string, entries: readonly Entry[]): string[] {
  const parts = Array.from({ length: PARTS_PER_KIND }, (): string[] => []);
  for (const { part, json } of entries) parts[part]?.push(json);
  return parts.filter((part) => part.length > 0).map((part) => `{"${kind}":[${part}]}`);
}
