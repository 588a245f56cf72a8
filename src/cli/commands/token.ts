import { text } from 'node:stream/consumers';
import { Command } from 'commander';
import {
  type Inspection,
  inspect,
  parseOidcSettings,
  SettingError,
  sharedNamespaces,
  Verifier,
} from '../../oidc/index.ts';
import { EXIT, Failure } from '../failure.ts';
import { examples } from '../options.ts';
import { note, print, printJson, printTable } from '../output.ts';
import { readPulsarSettings } from '../pulsar-settings.ts';
import { bareToken } from '../values.ts';

const EXAMPLES = examples(
  'beamgate token inspect --config conf/broker.conf < token.jwt',
  'kubectl create token loader --audience pulsar | beamgate token inspect --config broker.conf',
);

function verifierFor(file: string): Verifier {
  try {
    const settings = parseOidcSettings(readPulsarSettings(file).pluginProperties);
    for (const issuers of sharedNamespaces(settings)) {
      note(`warning: ${issuers.join(' and ')} can name one another's users, groups and superusers`);
      note('hint: give each its own `openIDIssuer_<name>_Prefix`');
    }
    return new Verifier(settings);
  } catch (error) {
    if (!(error instanceof SettingError)) throw error;
    throw new Failure(`${file}: ${error.message}`, { hint: error.hint });
  }
}

async function readToken(): Promise<string> {
  if (process.stdin.isTTY) note('Paste the token, then press Enter and Ctrl-D.');
  const token = bareToken(await text(process.stdin));
  if (token === '') throw new Failure('there is no token on standard input');
  return token;
}

function asJson(inspection: Inspection) {
  if (!inspection.valid) return { principal: null, groups: null, ...inspection };
  const { token, steps } = inspection;
  const [issuedAt, expiresAt] = [new Date(token.issuedAt), new Date(token.expiresAt)];
  return { valid: true, code: null, ...token, issuedAt, expiresAt, steps };
}

function show(inspection: Inspection): void {
  printTable(
    ['STEP', 'OUTCOME', 'FINDING'],
    inspection.steps.map(({ step, outcome, finding }) => [step, outcome, finding]),
  );
  print();
  if (!inspection.valid) {
    print(`rejected: ${inspection.code}`, 'red');
    print(`hint: ${inspection.hint}`);
    return;
  }
  const { principal, groups, id } = inspection.token;
  const unknown =
    'unknown, so no `token-group:` allow policy applies, and every such deny policy does';
  print(`valid: signs in as \`${principal}\``, 'green');
  print(`groups: ${groups ? groups.join(', ') || 'none' : unknown}`);
  print(`token id: ${id}`);
}

const inspectCommand = new Command('inspect')
  .summary('Verify a token as a broker would, step by step')
  .description(
    "Verify the token on standard input under a broker's `openID` settings, and show where it fails and what to change.",
  )
  .requiredOption(
    '--config <file>',
    'broker.conf, proxy.conf, standalone.conf, websocket.conf or functions_worker.yml',
  )
  .option('--json', 'print JSON')
  .addHelpText('after', EXAMPLES)
  .action(async (options: { config: string; json?: boolean }) => {
    const verifier = verifierFor(options.config);
    const inspection = await inspect(verifier, await readToken()).finally(() => verifier.close());
    if (options.json) printJson(asJson(inspection));
    else show(inspection);
    if (!inspection.valid) process.exitCode = EXIT.no;
  });

export default new Command('token')
  .summary("Find out why a client's OpenID Connect token is accepted or rejected")
  .helpGroup('Identity:')
  .addHelpText('after', EXAMPLES)
  .addCommand(inspectCommand);
