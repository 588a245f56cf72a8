import {
  type ConnectionOptions,
  commandGroup,
  connect,
  connectToService,
  type ReportOptions,
  serverCommand,
  serviceOptions,
} from '../connection.ts';
import { print, printJson } from '../output.ts';
import { showTime } from '../values.ts';
import { replaceFile } from '../write-file.ts';

const write = serviceOptions(
  commandGroup(
    'export',
    "Write the signed snapshot, for a broker's `beamgate.snapshot.file`",
    'beamgate snapshot export --out pulsar.snapshot',
  ),
)
  .option('-o, --out <file>', 'write here, not to standard output')
  .action(async (options: ConnectionOptions & { out?: string }) => {
    const text = await connectToService(options).snapshot();
    if (options.out) await replaceFile(options.out, text);
    else process.stdout.write(text);
  });

const key = serverCommand(
  'key',
  'Describe the keys that sign snapshots',
  'beamgate snapshot key',
).action((options: ReportOptions) => reportKeys('get', options));

const rotate = serverCommand(
  'rotate-key',
  'Replace the signing key; brokers follow by themselves',
  'beamgate snapshot rotate-key',
).action((options: ReportOptions) => reportKeys('rotate', options));

export default commandGroup(
  'snapshot',
  'Export the signed snapshot, or rotate its key',
  'beamgate snapshot export --out pulsar.snapshot',
)
  .helpGroup('Administration:')
  .addCommand(write)
  .addCommand(key)
  .addCommand(rotate);

async function reportKeys(call: 'get' | 'rotate', options: ReportOptions): Promise<void> {
  const status = await connect(options).keys[call]();
  if (options.json) return printJson(status);
  print(`Root key: ${status.fingerprint}`);
  print(`Signing key: made ${showTime(status.certifiedAt)}`);
}
