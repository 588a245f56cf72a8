import { type CommitOptions, showAndCommit } from '../commit.ts';
import { connectToService } from '../connection.ts';
import { impactOptions } from '../insight/gate.ts';
import { changeCommand } from '../outcome.ts';
import { wholeNumber } from '../values.ts';

export default impactOptions(
  changeCommand(
    'rollback',
    'Bring back the policies, groups and policy roles of an earlier revision',
    'beamgate rollback 11',
    'beamgate rollback 11 --policy billing-reads-orders',
  ),
)
  .helpGroup('Policies:')
  .argument('<revision>', 'the revision to go back to', wholeNumber())
  .option('--policy <name>', 'bring back only this policy')
  .option('-y, --yes', 'do not ask')
  .action((to: number, { policy, ...options }: CommitOptions & { policy?: string }) =>
    showAndCommit(
      connectToService(options),
      { to, policy },
      `Go back to revision ${to}? Revocations and modes stay as they are.`,
      options,
    ),
  );
