import { type CommitOptions, showAndCommit } from '../commit.ts';
import { connectToService } from '../connection.ts';
import { impactOptions } from '../insight/gate.ts';
import { changeCommand } from '../outcome.ts';
import { type ProposalOptions, proposalOptions, readProposal } from '../proposal.ts';

export default impactOptions(
  proposalOptions(
    changeCommand(
      'apply',
      'Apply policy files as one revision',
      'beamgate apply -f policies.yaml',
      'beamgate apply -f sales/ --source sales --yes --wait',
    ),
  ),
)
  .helpGroup('Policies:')
  .option('-y, --yes', 'do not ask')
  .action(async (options: CommitOptions & ProposalOptions) => {
    const service = connectToService(options);
    await showAndCommit(service, await readProposal(service, options), 'Apply?', options);
  });
