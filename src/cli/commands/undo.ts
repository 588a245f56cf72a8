import { type CommitOptions, showAndCommit } from '../commit.ts';
import { connectToService } from '../connection.ts';
import { impactOptions } from '../insight/gate.ts';
import { changeCommand } from '../outcome.ts';
import { wholeNumber } from '../values.ts';

export default impactOptions(
  changeCommand('undo', 'Reverse one revision, and keep the later ones', 'beamgate undo 12'),
)
  .helpGroup('Policies:')
  .argument('<revision>', 'the revision to reverse', wholeNumber(1))
  .option('-y, --yes', 'do not ask')
  .action((undo: number, options: CommitOptions) =>
    showAndCommit(connectToService(options), { undo }, `Undo revision ${undo}?`, options),
  );
