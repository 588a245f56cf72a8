import type { Intent, ServiceClient } from '../client/index.ts';
import { IMPACT_GATES, tripped } from '../insight/index.ts';
import { printPlan, printWarnings } from './changes.ts';
import { confirm } from './confirm.ts';
import { EXIT, Failure } from './failure.ts';
import type { GateOptions } from './insight/gate.ts';
import { printImpact } from './insight/impact.ts';
import { type ChangeOptions, reportOutcome } from './outcome.ts';
import { printJson } from './output.ts';

export type CommitOptions = ChangeOptions & GateOptions & { yes?: boolean };

/** Shows a change's plan and its impact, asks the question, and makes the change. */
export async function showAndCommit(
  service: ServiceClient,
  intent: Intent,
  question: string,
  options: CommitOptions,
): Promise<void> {
  const { json, yes, failOn, since, message } = options;
  const change = service.change(intent);
  const plan = await change.plan();
  const isShown = !json || !yes;
  if (isShown) printPlan(plan);
  printWarnings(plan);

  if (plan.changes.length > 0 && (isShown || failOn)) {
    const impact = await change.impact(since);
    const failedOn = tripped(IMPACT_GATES, impact, failOn);
    if (isShown) printImpact(impact);
    if (failedOn.length > 0) {
      if (!isShown) printJson({ ...plan, impact, failedOn });
      throw new Failure(`nothing was changed: the change fails on ${failedOn.join(', ')}`, {
        exitCode: EXIT.no,
      });
    }
  }
  if (plan.changes.length > 0) await confirm(question, options);
  const conditions = { baseRevision: plan.revision, confirmed: !yes, failOn, since, message };
  await reportOutcome(service, await change.commit(conditions), options);
}
