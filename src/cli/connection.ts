import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { Command, Option } from 'commander';
import { RECOVERING_HEADER, VERSION_HEADER } from '../api/endpoints.ts';
import { isLoopback } from '../client/broker-settings.ts';
import { type ApiError, type Client, createClient, type ServiceClient } from '../client/index.ts';
import { EXIT, Failure } from './failure.ts';
import { readText } from './files.ts';
import { warnOfHeldBrokers } from './held.ts';
import { examples } from './options.ts';
import { fetchFor, mayBeProxied } from './proxy.ts';
import { showingProgress } from './request-progress.ts';

export const DEFAULT_PORT = 7650;
export const DEFAULT_DATA = '.beamgate';

/** The options that `serverOptions` and `serviceOptions` add. */
export interface ConnectionOptions {
  url: string;
  apiTokenFile?: string;
  service?: string;
}

export interface ReportOptions extends ConnectionOptions {
  json?: boolean;
}

function hintFor(code: string, { url, apiTokenFile }: ConnectionOptions): string | undefined {
  if (code === 'unreachable') {
    return mayBeProxied(new URL(url))
      ? 'check BEAMGATE_URL, and the proxy: HTTPS_PROXY, HTTP_PROXY and NO_PROXY apply'
      : 'start it with `beamgate serve`, or name it in BEAMGATE_URL';
  }
  if (code !== 'unauthenticated') return undefined;
  return apiTokenFile
    ? `put a valid token in \`${apiTokenFile}\`, or name another file in BEAMGATE_TOKEN_FILE or \`--api-token-file\``
    : 'put a valid token in BEAMGATE_TOKEN; the first is in `admin.token`, unless the server was given one';
}

/** An error of the API, as the failure that ends a command. */
export class ServerFailure extends Failure {
  readonly code: string;

  constructor({ status, code, message, hint }: ApiError, options: ConnectionOptions) {
    const isOut = status === 0 || status >= 500;
    const exitCode = isOut ? EXIT.unreachable : code === 'conflict' ? EXIT.no : EXIT.usage;
    super(message, { exitCode, hint: hint ?? hintFor(code, options) });
    this.code = code;
  }
}

/** Adds the options that name the server. */
export function serverOptions(command: Command): Command {
  const url = new Option('--url <url>', 'the server').default(`http://127.0.0.1:${DEFAULT_PORT}`);
  const file = new Option(
    '--api-token-file <file>',
    'read the token here, not from BEAMGATE_TOKEN',
  );
  return command
    .addOption(url.env('BEAMGATE_URL').helpGroup('Server:'))
    .addOption(file.env('BEAMGATE_TOKEN_FILE').helpGroup('Server:'));
}

/** Adds the options that name the server and one of its services. */
export function serviceOptions(command: Command): Command {
  const service = new Option('--service <name>', 'the service').default('pulsar');
  return serverOptions(command).addOption(service.env('BEAMGATE_SERVICE').helpGroup('Server:'));
}

/** A command that asks the server something and can report in JSON. */
export function serverCommand(name: string, summary: string, ...samples: string[]): Command {
  return serverOptions(reporting(name, summary, samples));
}

/** The same, about one service. */
export function serviceCommand(name: string, summary: string, ...samples: string[]): Command {
  return serviceOptions(reporting(name, summary, samples));
}

/** A command that only holds subcommands. */
export function commandGroup(name: string, summary: string, ...samples: string[]): Command {
  return new Command(name)
    .summary(summary)
    .description(summary)
    .addHelpText('after', examples(...samples));
}

function reporting(name: string, summary: string, samples: string[]): Command {
  return commandGroup(name, summary, ...samples).option('--json', 'report in JSON');
}

/** A client whose errors end the command with the right words and exit code. */
export function connect(options: ConnectionOptions, onHeld = warnOfHeldBrokers): Client {
  const url = readUrl(options.url);
  const token = readToken(options, url);
  const onError = (error: ApiError) => new ServerFailure(error, options);
  return createClient({
    url: url.href.replace(/\/$/, ''),
    token,
    fetch: showingProgress(fetchFor(url)),
    onError,
    onAnswer(response, method) {
      refuseOldServer(response, method);
      const service = response.headers.get(RECOVERING_HEADER);
      if (service) onHeld(service);
    },
  });
}

/** Its answers lack what this command goes by to say that a change is in force. */
function refuseOldServer({ ok, status, headers }: Response, method: string): void {
  if (headers.has(VERSION_HEADER) || !headers.get('content-type')?.includes('json')) return;
  // Some gateways give these answers of their own in JSON.
  if (status === 413 || status > 500) return;
  const effect =
    ok && method !== 'GET' ? '; it took the request, but its answer cannot be read' : '';
  throw new Failure(`the server is older than this command${effect}`, {
    hint: "use the command of the server's version until the server is upgraded",
  });
}

export function connectToService(options: ConnectionOptions): ServiceClient {
  return connect(options).service(options.service);
}

export function readUrl(text: string): URL {
  const url = URL.canParse(text) ? new URL(text) : undefined;
  if (url?.username || url?.password) throw new Failure("the server's URL cannot hold credentials");
  if (url && /^https?:$/.test(url.protocol)) return url;
  throw new Failure(`\`${text}\` is not an HTTP URL`, {
    hint: `write it as \`https://beamgate.example.com\` or \`http://127.0.0.1:${DEFAULT_PORT}\``,
  });
}

function readToken(options: ConnectionOptions, url: URL): string {
  const { apiTokenFile } = options;
  const local = join(DEFAULT_DATA, 'admin.token');
  let token = apiTokenFile ? readText(apiTokenFile) : process.env.BEAMGATE_TOKEN;
  if (token === undefined && isLoopback(url) && existsSync(local)) token = readText(local);
  token = token?.trim();
  if (token && /^[\x21-\x7e]+$/.test(token)) return token;
  throw new Failure(token ? 'the token holds spaces or other stray characters' : 'no token', {
    hint: hintFor('unauthenticated', options),
  });
}
