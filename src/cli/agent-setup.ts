import { existsSync } from 'node:fs';
import { mkdir, readFile } from 'node:fs/promises';
import { basename, join, resolve } from 'node:path';
import { brokerSettings } from '../client/index.ts';
import { connectToService, type ReportOptions, readUrl, serviceCommand } from './connection.ts';
import { Failure } from './failure.ts';
import { note, print, printJson } from './output.ts';
import { MANIFEST, PACKAGE_FOLDER } from './package.ts';
import { cannotWrite, replaceFile } from './write-file.ts';

interface Options extends ReportOptions {
  out: string;
  name: string;
  serverUrl?: string;
}

/** `beamgate agent setup`. */
export const setup = serviceCommand(
  'setup',
  'Issue a token, write it and the JAR, and print the lines for broker.conf',
  'beamgate agent setup --out /pulsar/beamgate',
)
  .requiredOption('-o, --out <dir>', 'where to write them')
  .option('--name <name>', "the token's name", 'brokers')
  .option('--server-url <url>', 'the address at which brokers reach the server (default: --url)')
  .action(async (options: Options) => {
    const service = connectToService(options);
    const serverUrl = readUrl(options.serverUrl ?? options.url).href;
    const directory = resolve(options.out);
    const built = builtJar();
    const jar = join(directory, basename(built));
    const tokenFile = join(directory, 'beamgate.token');

    await mkdir(directory, { recursive: true }).catch((error) => {
      throw cannotWrite(options.out, error);
    });
    await replaceFile(jar, await readFile(built));
    const { id, token } = await service.agentTokens.create(options.name);
    await replaceFile(tokenFile, `${token}\n`, 0o600).catch(async (error) => {
      await service.agentTokens.revoke(id);
      throw error;
    });

    const settings = brokerSettings({ serverUrl, tokenFile, cacheDir: join(directory, 'cache') });
    if (settings['beamgate.server.allow.http']) {
      note('warning: the token and the events will cross the network unencrypted; prefer HTTPS');
    }
    if (options.json) return printJson({ jar, tokenId: id, settings });
    note(`Copy ${jar} into each broker's lib, and add these lines to its broker.conf.`);
    note("Authentication must be on, with the brokers' own Pulsar role in superUserRoles.");
    for (const [name, value] of Object.entries(settings)) print(`${name}=${escaped(value)}`);
  });

function builtJar(): string {
  const jar = join(PACKAGE_FOLDER, `dist/agent/beamgate-agent-pulsar-${MANIFEST.version}.jar`);
  if (existsSync(jar)) return jar;
  throw new Failure('the agent has not been built', { hint: 'run `npm run build`' });
}

/** Pulsar reads its settings as Java properties, in Latin-1. */
function escaped(value: string): string {
  return value.replace(/\\|[^ -~]/g, (char) =>
    char === '\\' ? '\\\\' : `\\u${char.charCodeAt(0).toString(16).padStart(4, '0')}`,
  );
}
