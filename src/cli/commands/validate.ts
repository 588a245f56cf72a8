import { Command } from 'commander';
import { warnings } from '../../insight/index.ts';
import { parsePolicyFiles } from '../../policy/index.ts';
import { EXIT } from '../failure.ts';
import { failureOf, readSources, showProblem } from '../files.ts';
import { examples } from '../options.ts';
import { counted, print, printJson } from '../output.ts';

export default new Command('validate')
  .helpGroup('Policies:')
  .summary('Check policy files for mistakes')
  .description(
    'Check policy files for mistakes, offline, and warn of policies that can never apply. Files given together are read as one set.',
  )
  .argument('<path...>', 'YAML or JSON files, or folders of them; `-` is standard input')
  .option('--json', 'print the result as JSON')
  .addHelpText('after', examples('beamgate validate policies/*.yaml'))
  .action((files: string[], options: { json?: true }) => {
    const { set, problems, locate } = parsePolicyFiles(readSources(files));
    const doubts = set && locate ? warnings(set, Date.now()).map(locate) : [];
    if (options.json) {
      printJson({ valid: set !== undefined, problems, warnings: doubts });
      if (!set) process.exitCode = EXIT.usage;
      return;
    }
    if (!set) throw failureOf(problems);

    for (const doubt of doubts) showProblem({ ...doubt, message: `warning: ${doubt.message}` });
    const contents = [
      counted(set.policies.length, 'policy', 'policies'),
      counted(Object.keys(set.groups).length, 'group'),
      counted(Object.keys(set.roles).length, 'role'),
    ];
    print(`Valid: ${contents.join(', ')}.`, 'green');
  });
