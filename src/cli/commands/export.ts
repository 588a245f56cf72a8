import { formatPolicySet } from '../../policy/index.ts';
import { connectToService, type ReportOptions, serviceCommand } from '../connection.ts';
import { wholeNumber } from '../values.ts';
import { replaceFile } from '../write-file.ts';

interface Options extends ReportOptions {
  revision?: number;
  source?: string;
  out?: string;
}

export default serviceCommand(
  'export',
  "Write the server's policies, groups and roles as a policy file",
  'beamgate export --out policies.yaml',
  'beamgate export --revision 12 --source sales',
)
  .helpGroup('Policies:')
  .option('--revision <n>', 'as they were at this revision', wholeNumber())
  .option('--source <name>', 'only what this source manages')
  .option('-o, --out <file>', 'write here, not to standard output')
  .action(async ({ revision, source, out, ...options }: Options) => {
    const { set } = await connectToService(options).export({ revision, source });
    // Under any one source, applying all of a service would take every item over.
    const stated = source ?? false;
    const text = options.json
      ? `${JSON.stringify({ source: stated, ...set }, null, 2)}\n`
      : formatPolicySet(set, stated);
    if (out) await replaceFile(out, text);
    else process.stdout.write(text);
  });
