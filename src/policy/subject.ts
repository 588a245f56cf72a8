import { escapePattern, Pattern, readPattern } from './pattern.ts';
import { didYouMean, InputError, oneOf, quote } from './problem.ts';
import { asOneName, unescapeName } from './run-together.ts';

const KINDS = ['user', 'group', 'role', 'token-group'] as const;
const PREFIXED = new RegExp(`^(${KINDS.join('|')}):`);
const ESCAPED_PREFIX = new RegExp(`^(${KINDS.join('|')})\\\\:`);

export interface Subject {
  kind: (typeof KINDS)[number] | 'everyone';
  /** A pattern for a user, a plain name for the rest, and empty for everyone. */
  name: string;
}

/**
 * Reads `everyone`, or a kind and a name such as `group:analysts`.
 *
 * @throws InputError
 */
export function readSubject(text: string): Subject {
  if (text.trim() === 'everyone') return { kind: 'everyone', name: '' };
  const colon = text.indexOf(':');
  const prefix = text.slice(0, Math.max(colon, 0)).trim();
  const kind = KINDS.find((known) => known === prefix);
  if (!kind) {
    const hint = colon < 0 ? didYouMean(text, ['everyone']) : didYouMean(prefix, KINDS);
    const spellings = oneOf(KINDS.map((known) => `${known}:${text.trim()}`));
    throw new InputError(`unknown kind of subject ${quote(text)}`, hint ?? `write ${spellings}`);
  }

  const rest = text.slice(colon + 1);
  if (kind === 'user') return { kind, name: readUserPattern(rest) };
  const name = rest.trim();
  if (name === '') throw new InputError(`${quote(text)} has no name`);
  if (name.includes('*')) {
    throw new InputError(`wildcard in ${quote(text)}`, 'only users take patterns; list each name');
  }
  return { kind, name: kind === 'token-group' ? unescapeName(name) : name };
}

export function formatSubject({ kind, name }: Subject): string {
  if (kind === 'everyone') return kind;
  return `${kind}:${kind === 'token-group' ? asOneName(name) : name}`;
}

function readUserPattern(text: string): string {
  const pattern = readPattern(text, 'user');
  if (pattern.mentionsUser) {
    throw new InputError(
      `\`{user}\` in user ${quote(text)}`,
      'it stands only in resources and subscriptions',
    );
  }
  return pattern.source;
}

/**
 * Reads a member of a group: a user's name or a pattern, with no `user:` before it.
 *
 * @throws InputError
 */
export function readMember(text: string): string {
  const member = readUserPattern(text);
  if (!PREFIXED.test(member)) return member;
  throw new InputError(
    `a group lists users by their bare names, not ${quote(member)}`,
    `roles can hold groups; a user really so named is written ${quote(member.replace(':', '\\:'))}`,
  );
}

/** How a group lists exactly this user. */
export function escapeMember(user: string): string {
  return escapePattern(user).replace(PREFIXED, '$1\\:');
}

/**
 * Reads one user as people type it: the bare name, or `user:` and the name as a policy spells it. A
 * name that itself begins like a subject is typed with its colon escaped: `user\:ann`.
 *
 * @throws InputError
 */
export function readUser(text: string): string {
  const typed = text.trim();
  if (!PREFIXED.test(typed)) return typed.replace(ESCAPED_PREFIX, '$1:');
  const { kind, name } = readSubject(text);
  if (kind !== 'user') {
    throw new InputError(
      `${quote(typed)} is a ${kind}, and this takes one user`,
      `a user really so named is written ${quote(typed.replace(':', '\\:'))}`,
    );
  }
  const { literal } = new Pattern(name);
  if (literal !== undefined) return literal;
  throw new InputError(
    `${quote(typed)} is a pattern, and this takes one user`,
    'put a backslash before a `*` or `?` that is part of the name',
  );
}

/** What to type for exactly this user. */
export function spellUser(user: string): string {
  const isPlain = user === user.trim() && !PREFIXED.test(user) && !ESCAPED_PREFIX.test(user);
  return isPlain ? user : `user:${escapePattern(user)}`;
}
