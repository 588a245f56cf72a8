import { execFileSync } from 'node:child_process';
import { fileURLToPath } from 'node:url';
import { pythonWith } from '../tools.ts';

const SCRIPT = fileURLToPath(new URL('validate-ocsf.py', import.meta.url));

/** The validator's findings, and last the number of events. */
export async function validateOcsf(lines: string) {
  const [command, ...args] = await pythonWith('ocsf-json-schema==1.2.0', 'jsonschema');
  return execFileSync(command, [...args, SCRIPT], { input: lines, encoding: 'utf8' });
}
