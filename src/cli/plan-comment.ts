// A plan as a comment on a pull request. All that users wrote stands in code blocks, where it can
// be no link, no mention and no markup.

import type { Plan } from '../client/index.ts';
import type { Impact } from '../insight/index.ts';
import { printPlan } from './changes.ts';
import { printImpact } from './insight/impact.ts';
import { counted, recorded } from './output.ts';

/** GitHub takes 65,536 characters in a comment, which has three blocks. */
const BLOCK_BYTES = 19_000;
const LINE_LENGTH = 1000;

/** A comparison of files has only the impact. */
export interface PlanReport {
  plan?: Plan;
  /** Null if it could not be worked out. */
  impact: Impact | null;
}

export function planComment(
  { plan, impact }: PlanReport,
  notes: string[],
  failedOn: string[],
): string[] {
  const diff = recorded(() => plan && printPlan(plan));
  const meaning = recorded(() => {
    if (impact && plan?.changes.length !== 0) printImpact(impact);
  });
  const size = plan ? `: ${counted(plan.changes.length, 'change')}` : '';
  const gates = failedOn.map((gate) => `\`${gate}\``).join(', ');
  return [
    `### Beamgate plan${size}`,
    ...(gates ? ['', `**This change fails on ${gates}.**`] : []),
    ...(impact ? [] : ['', '**Who gains or loses access could not be worked out.**']),
    ...block('Warnings', 'text', [...meaning.notes, ...notes]),
    ...block('Access', 'text', meaning.printed),
    ...block('Changes', 'diff', diff.printed.map(withSignFirst)),
  ];
}

/** A diff colours only the lines that begin with their sign. */
function withSignFirst(line: string): string {
  return line.replace(/^( +)([-+])/, '$2$1');
}

function block(title: string, language: string, lines: readonly string[]): string[] {
  if (lines.length === 0) return [];
  const shown: string[] = [];
  let bytes = 0;
  for (const line of lines) {
    const short = line.length > LINE_LENGTH ? `${line.slice(0, LINE_LENGTH)}…` : line;
    bytes += Buffer.byteLength(short) + 1;
    if (bytes > BLOCK_BYTES) break;
    shown.push(short);
  }
  const left = lines.length - shown.length;
  const rest = `**Not shown: ${counted(left, 'more line')}.** Run \`beamgate plan\` to see all.`;
  const runs = shown.flatMap((line) => line.match(/`+/g) ?? []);
  const fence = '`'.repeat(Math.max(2, ...runs.map((run) => run.length)) + 1);
  return ['', `#### ${title}`, '', fence + language, ...shown, fence, ...(left ? ['', rest] : [])];
}
