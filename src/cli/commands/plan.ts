import { Option } from 'commander';
import { IMPACT_GATES, impact, tripped } from '../../insight/index.ts';
import { ifInTime } from '../best-effort.ts';
import { printPlan, printWarnings } from '../changes.ts';
import { connectToService, type ReportOptions, serviceCommand } from '../connection.ts';
import { EXIT, Failure } from '../failure.ts';
import { type GateOptions, impactOptions } from '../insight/gate.ts';
import { printImpact } from '../insight/impact.ts';
import { contextOf, serviceIn } from '../insight/offline.ts';
import { warnOfModes } from '../outcome.ts';
import { print, printJson, withNotes } from '../output.ts';
import { type PlanReport, planComment } from '../plan-comment.ts';
import { type ProposalOptions, proposalOptions, readProposal } from '../proposal.ts';

interface Options extends ReportOptions, ProposalOptions, GateOptions {
  against?: string[];
  format: 'text' | 'markdown';
}

export default impactOptions(
  proposalOptions(
    serviceCommand(
      'plan',
      'Show what policy files would change, who gains or loses, and who would be cut off',
      'beamgate plan -f policies.yaml',
      'beamgate plan -f policies.yaml --fail-on cut-off',
      'beamgate plan -f policies.yaml --format markdown > comment.md',
      'beamgate plan -f policies.yaml --against old/policies.yaml --fail-on gain',
    ),
  ),
)
  .helpGroup('Policies:')
  .addOption(
    new Option('--against <file...>', 'compare offline, with these files').conflicts('since'),
  )
  .addOption(
    new Option('--format <format>', '`markdown` is a comment for a pull request')
      .choices(['text', 'markdown'])
      .default('text')
      .conflicts('json'),
  )
  .action(async (options: Options) => {
    const { against, json, format } = options;
    const isText = !json && format === 'text';
    const [report, notes] = await withNotes(async () =>
      against ? compare(against, options, isText) : ask(options, isText),
    );
    const { plan, impact } = report;
    const failedOn = impact ? tripped(IMPACT_GATES, impact, options.failOn) : [];
    if (json) printJson({ ...plan, impact, failedOn });
    if (format === 'markdown') {
      for (const line of planComment(report, notes, failedOn)) print(line);
    }
    if (failedOn.length > 0) {
      throw new Failure(`the change fails on ${failedOn.join(', ')}`, { exitCode: EXIT.no });
    }
  });

async function ask(options: Options, isText: boolean): Promise<PlanReport> {
  const client = connectToService(options);
  const change = client.change(await readProposal(client, options));
  const plan = await change.plan();
  if (isText) printPlan(plan);
  const preview = () => change.impact(options.since, { plan });
  const meaning = await (options.failOn
    ? preview()
    : ifInTime('who gains or loses', undefined, preview));
  if (meaning && isText && plan.changes.length > 0) printImpact(meaning);
  printWarnings(plan);
  warnOfModes(await client.get());
  return { plan, impact: meaning ?? null };
}

function compare(old: readonly string[], { file, failOn }: Options, isText: boolean): PlanReport {
  if (failOn?.includes('cut-off')) {
    throw new Failure('`--fail-on cut-off` needs the use that the server has recorded', {
      hint: 'leave out `--against`, or fail on `loss`',
    });
  }
  const meaning = impact(serviceIn(old), serviceIn(file), contextOf({}));
  if (isText) printImpact(meaning);
  return { impact: meaning };
}
