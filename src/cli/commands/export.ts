import { formatPolicySet, formatPolicySetAsJson } from '../../policy/index.ts';
import { connectToService, type ReportOptions, serviceCommand } from '../connection.ts';
import { counted, note } from '../output.ts';
import { announce } from '../progress.ts';
import { wholeNumber } from '../values.ts';
import { replaceFile } from '../write-file.ts';

/** Writing more takes over a second. */
const MANY_POLICIES = 50_000;

interface Options extends ReportOptions {
  revision?: number;
  source?: string;
  out?: string;
}

export default serviceCommand(
  'export',
  "Write the server's policies, groups and policy roles as a policy file",
  'beamgate export --out policies.yaml',
  'beamgate export --revision 12 --source sales',
)
  .helpGroup('Policies:')
  .option('--revision <n>', 'as they were at this revision', wholeNumber())
  .option('--source <name>', 'only what this source manages')
  .option('-o, --out <file>', 'write here, not to standard output')
  .action(async ({ revision, source, out, ...options }: Options) => {
    const { set, temporary, tenantGroups } = await connectToService(options).export({
      revision,
      source,
    });
    if (temporary)
      note(`note: left out ${counted(temporary.length, 'temporary policy', 'temporary policies')}`);
    if (tenantGroups) {
      const groups = counted(tenantGroups.length, 'group');
      note(
        `note: the file does not say that tenants own ${groups}; where an administrator's apply creates one, it is shared`,
      );
    }
    if (set.policies.length > MANY_POLICIES) announce('Writing the policies');
    // Under any one source, applying all of a service would take every item over.
    const stated = source ?? false;
    const text = (options.json ? formatPolicySetAsJson : formatPolicySet)(set, stated);
    if (out) await replaceFile(out, text);
    else process.stdout.write(text);
  });
