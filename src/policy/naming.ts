import type { PolicySet } from './model.ts';
import { Pattern } from './pattern.ts';
import { readSubject } from './subject.ts';

/** Tells of a subject whether it lists a user pattern that fits, itself or through its members. */
export function subjectsListing(
  { groups, roles }: PolicySet,
  fits: (pattern: Pattern) => boolean,
): (subject: string) => boolean {
  const known = new Map<string, boolean>();
  const isFit = (source: string) => fits(new Pattern(source));

  function lists(subject: string): boolean {
    const found = known.get(subject) ?? find(subject);
    known.set(subject, found);
    return found;
  }

  function find(subject: string): boolean {
    const { kind, name } = readSubject(subject);
    if (kind === 'group') return groups[name]?.some(isFit) ?? false;
    if (kind === 'role') return roles[name]?.some(lists) ?? false;
    return kind !== 'token-group' && isFit(kind === 'everyone' ? '*' : name);
  }

  return lists;
}
