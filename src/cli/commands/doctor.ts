import { Command, InvalidArgumentError } from 'commander';
import { type Diagnosis, diagnose } from '../../pulsar/doctor/diagnose.ts';
import { survey } from '../../pulsar/doctor/live.ts';
import { CHECKS } from '../../pulsar/doctor/model.ts';
import type { Part } from '../../pulsar/doctor/part.ts';
import { GAPS } from '../../pulsar/gaps.ts';
import { type ClusterOptions, clusterOptions, namesCluster, withCluster } from '../cluster.ts';
import { connectToService, type ReportOptions, serviceOptions } from '../connection.ts';
import { EXIT, Failure } from '../failure.ts';
import { readPolicyFiles } from '../files.ts';
import { examples } from '../options.ts';
import { counted, print, printJson } from '../output.ts';
import { readParts } from '../pulsar-parts.ts';

interface Options extends ReportOptions, ClusterOptions {
  config?: string[];
  file?: string[];
  pulsar?: string;
  ignore?: string[];
}

const IDS = [...Object.keys(CHECKS), ...GAPS.map(({ id }) => `gap/${id}`)];
const PLACES_SHOWN = 5;

export default serviceOptions(clusterOptions(new Command('doctor')))
  .helpGroup('Migration:')
  .summary("Find the mistakes in an installation's settings, each with its fix")
  .description(
    "Find the mistakes in Pulsar's settings files, in a live cluster if one is named, and on the server if a token for it is given. Exits 1 if there is a problem.",
  )
  .option(
    '--config <file...>',
    'broker.conf, proxy.conf, standalone.conf, websocket.conf, functions_worker.yml, or the output of `helm template`; `-` is standard input',
  )
  .option('-f, --file <file...>', "policy files, in place of the server's policies")
  .option('--pulsar <version>', 'the release, such as 4.0.9, if no cluster is asked', readVersion)
  .option('--ignore <id...>', 'leave out these findings', readId)
  .option('--json', 'report in JSON')
  .addHelpText(
    'after',
    examples(
      'beamgate doctor --config conf/broker.conf conf/proxy.conf',
      'beamgate doctor --config conf/broker.conf --client-conf conf/client.conf',
      'beamgate doctor --config rendered-chart.yaml',
    ),
  )
  .action(doctor);

async function doctor(options: Options, command: Command): Promise<void> {
  const { config = [], file, pulsar, ignore = [] } = options;
  const parts = [...new Set(config)].flatMap(readParts);
  const written = file && readPolicyFiles(file);
  const hasToken = options.apiTokenFile ?? process.env.BEAMGATE_TOKEN;
  const hasServer = hasToken || command.getOptionValueSource('url') === 'cli';
  if (parts.length === 0 && !hasServer && !namesCluster(options)) {
    throw new Failure('there is nothing to look at', { hint: 'give `--config conf/broker.conf`' });
  }

  const server = hasServer ? await askServer(options) : undefined;
  const state = server ? { ...server.state, ...written } : written;
  const cluster = namesCluster(options)
    ? await withCluster(options, (admin) => survey(admin, state?.policies ?? []))
    : undefined;
  const calling = server?.agents.filter((agent) => agent.status !== 'silent') ?? [];
  const stated = pulsar ? [pulsar] : parts.map((part) => part.container?.version);
  const versions = [...stated, cluster?.version, ...calling.map((agent) => agent.pulsarVersion)];
  if (cluster) parts.push(cluster.part);

  const { findings: all, unchecked } = diagnose({
    parts,
    versions: [...new Set(versions.flatMap((it) => it ?? []))],
    state,
    agents: server?.agents,
    unguarded: server?.unguarded,
    agentTokens: server?.agentTokens,
    live: cluster?.live,
  });
  const findings = all.filter(({ id }) => !ignore.includes(id));
  const ok = findings.every(({ severity }) => severity === 'note');
  const read = parts.map(({ where, kind }) => ({ where, kind }));
  if (options.json) printJson({ ok, read, findings, unchecked });
  else printDiagnosis(parts, { findings, unchecked });
  if (!ok) process.exitCode = EXIT.no;
}

async function askServer(options: Options) {
  const service = connectToService(options);
  const [{ mode, tenantModes }, { set, temporary = [] }, listed, tokens, revocations] =
    await Promise.all([
      service.get(),
      service.export(),
      service.agents.list(),
      service.agentTokens.list(),
      service.revocations.list(),
    ]);
  return {
    state: {
      ...set,
      policies: [...set.policies, ...temporary],
      mode,
      tenantModes,
      revocations: revocations.map(({ value }) => value),
    },
    agents: listed
      .filter((it) => it.status !== 'unguarded')
      .filter((it) => it.status !== 'stopped'),
    unguarded: listed.filter((it) => it.status === 'unguarded'),
    agentTokens: tokens.filter(({ revokedAt }) => revokedAt === null),
  };
}

function printDiagnosis(parts: readonly Part[], { findings, unchecked }: Diagnosis): void {
  for (const { where, kind } of parts) print(`Read ${where}: ${kind} settings.`, 'dim');
  for (const { id, severity, where, problem, fix } of findings) {
    const others = where.length > PLACES_SHOWN ? ` and ${where.length - PLACES_SHOWN} more` : '';
    print();
    print(
      `${severity} ${id}: ${where.slice(0, PLACES_SHOWN).join(', ')}${others}`,
      severity === 'problem' ? 'red' : 'yellow',
    );
    print(`  ${problem}`);
    print(`  fix: ${fix}`);
  }
  print();
  for (const line of unchecked) print(`Not checked: ${line}`, 'dim');
  const problems = findings.filter(({ severity }) => severity === 'problem').length;
  print(`${counted(problems, 'problem')}, ${counted(findings.length - problems, 'note')}.`, 'bold');
}

function readVersion(text: string): string {
  if (/^\d+\.\d+\.\d+[\w.+-]*$/.test(text.trim())) return text.trim();
  throw new InvalidArgumentError('Expected a release in three parts, such as 4.0.9.');
}

function readId(id: string, earlier: string[] = []): string[] {
  // A list of ids outlasts the gaps that it names.
  if (IDS.includes(id) || id.startsWith('gap/')) return [...earlier, id];
  throw new InvalidArgumentError(`Expected one of ${IDS.join(', ')}.`);
}
