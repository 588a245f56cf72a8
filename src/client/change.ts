import type { Preconditions, ProposalInput, RollbackInput } from '../api/index.ts';
import type { Transport } from './transport.ts';

/** What to write, or what to go back to. */
export type Intent = ProposalInput | RollbackInput;

export function changeClient(http: Transport, service: string, intent: Intent) {
  const [plan, impact, commit] =
    'to' in intent || 'undo' in intent
      ? (['planRollback', 'rollbackImpact', 'rollback'] as const)
      : (['plan', 'impact', 'apply'] as const);
  return {
    plan: () => http.call(plan, { service, body: intent }),
    impact: (since?: number) => http.call(impact, { service, body: { ...intent, since } }),
    commit: (conditions: Preconditions) =>
      http.call(commit, { service, body: { ...intent, ...conditions } }),
  };
}
