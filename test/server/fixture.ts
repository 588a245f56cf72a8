import { execFile, spawn } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { createInterface } from 'node:readline';
import { expect } from 'vitest';
import { SNAPSHOT_TYPE } from '../../src/api/snapshots.ts';
import { createClient } from '../../src/client/index.ts';
import { cliScript } from '../../src/sandbox/artifacts.ts';
import { type ServerOptions, startServer } from '../../src/server/index.ts';
import { atEnd, temporaryDirectory } from '../store/databases.ts';
import { verifySnapshot } from './snapshots.ts';

export function allow(name: string, resource = 'sales/orders', more = {}) {
  return { name, allow: ['produce'], subjects: ['user:alice'], resources: [resource], ...more };
}

export function deny(name: string, resource = 'sales/orders/audit', more = {}) {
  return { name, deny: ['produce'], subjects: ['everyone'], resources: [resource], ...more };
}

function administer(url: string, data: string) {
  const token = readFileSync(join(data, 'admin.token'), 'utf8').trim();
  const admin = createClient({ url, token });
  return {
    url,
    data,
    token,
    admin,
    /** A service of its own for one test. */
    async newService() {
      const { name } = await admin.services.create({ name: randomUUID() });
      return { name, ...admin.service(name) };
    },
    async clientAs(role, more = {}) {
      const { token } = await admin.apiTokens.create({ name: randomUUID(), role, ...more });
      return { token, ...createClient({ url, token }) };
    },
  };
}

/** A server in this process, with its administrator's client. */
export async function serve(options: ServerOptions) {
  const server = await startServer(options);
  let closing: Promise<void> | undefined;
  const close = () => (closing ??= server.close());
  atEnd(close);
  return { ...administer(server.url, options.data), close };
}

/** Starts a command that goes on running. */
export function startCommand(args: string[], { env = {}, cwd = undefined, under = [] } = {}) {
  const [command, ...rest] = [...under, process.execPath, cliScript(), ...args];
  const child = spawn(command, rest, {
    cwd,
    env: { ...process.env, ...env },
  });
  const exited = once(child, 'exit');
  const lines = createInterface(child.stdout)[Symbol.asyncIterator]();
  let log = '';
  child.stderr.on('data', (chunk) => (log += chunk));
  async function stop(signal: NodeJS.Signals) {
    child.kill(signal);
    return (await exited)[0];
  }
  atEnd(() => stop('SIGKILL'));
  return {
    stop,
    pid: child.pid,
    log: () => log,
    /** Stops reading, as `head` does, and gives the exit code. */
    async walkAway() {
      child.stdout.destroy();
      return (await exited)[0];
    },
    async nextLine(): Promise<string> {
      const { value, done } = await lines.next();
      if (done) throw new Error(`beamgate ${args[0]} ended: ${log}`);
      return value;
    },
  };
}

/** `beamgate serve` in a process of its own. `under` is a command that gives it mounts of its own. */
export async function serveApart(
  { data, database }: ServerOptions,
  args: string[] = [],
  under = [],
) {
  const env = { BEAMGATE_DATABASE: database };
  const command = ['serve', '--data', data, '--port', '0', ...args];
  const { stop, nextLine, pid, log } = startCommand(command, { env, under });
  const url = (await nextLine()).replace('Beamgate is listening on ', '');
  return {
    ...administer(url, under.length > 0 ? `/proc/${pid}/root${data}` : data),
    stop,
    pid,
    log,
  };
}

/** Runs a command to its end. */
export function beamgate(args: string[], { env = {}, input = '', cwd = undefined } = {}) {
  return new Promise<{ code: number | null; stdout: string; stderr: string }>((resolve) => {
    const options = { cwd, env: { ...process.env, ...env } };
    const child = execFile(process.execPath, [cliScript(), ...args], options, (_, stdout, stderr) =>
      resolve({ code: child.exitCode, stdout, stderr }),
    );
    child.stdin?.end(input);
  });
}

export function event(seq: number, more = {}) {
  return {
    seq,
    kind: 'access',
    time: Date.now(),
    count: 1,
    allowed: true,
    reason: 'allowed',
    user: 'alice',
    operation: 'topic.PRODUCE',
    resource: 'persistent://sales/orders/eu',
    ...more,
  };
}

/** Speaks the agents' side of docs/reference/protocol.md, and checks snapshots as that page says. */
export function protocolClient(url: string, token: string, report = {}) {
  const post = (route: string, body: object, signal?: AbortSignal) =>
    fetch(`${peer.url}/api/v1/agent/${route}`, {
      method: 'POST',
      headers: { authorization: `Bearer ${token}`, 'content-type': 'application/json' },
      body: JSON.stringify({ instance: 'broker-1', ...body }),
      signal,
    });
  const peer = {
    url,
    token,
    session: randomUUID(),
    held: undefined,
    /** The parts of that snapshot, by digest. */
    parts: new Map<string, string>(),
    head: '',
    text: () => [peer.head, ...peer.parts.values()].join('\n'),
    /** How many parts the last answer had. */
    received: 0,
    /** Answers with the snapshot's payload, or else the status. */
    async sync(more = {}, signal?: AbortSignal) {
      const broker = `${{ instance: 'broker-1', ...report, ...more }.instance}:8080`;
      const status = {
        session: peer.session,
        version: '0.2.0',
        cluster: 'standalone',
        formats: [1, 2],
        broker,
        liveBrokers: [broker],
        waitMs: 0,
        snapshot: peer.held,
        parts: [...peer.parts.keys()],
        cutOff: true,
        verifiesTokens: true,
        superUserRoles: ['broker'],
        proxyRoles: [],
        spoolBytes: 0,
        lostEvents: 0,
      };
      const response = await post('sync', { ...status, ...report, ...more }, signal);
      if (response.status !== 200) return response.status;
      const text = await response.text();
      const snapshot = await verifySnapshot(text, token, peer.parts);
      [peer.head] = text.split('\n');
      peer.parts = snapshot.parts;
      peer.received = text.trim().split('\n').length - 1;
      const { revision, revisionId, issuedAt, certifiedAt } = snapshot;
      expect(issuedAt).toBeGreaterThanOrEqual(peer.held?.issuedAt ?? 0);
      expect(certifiedAt).toBeGreaterThanOrEqual(peer.held?.certifiedAt ?? 0);
      peer.held = { revision, revisionId, issuedAt, certifiedAt };
      return snapshot;
    },
    async handOver(body = peer.text()) {
      const address = `${peer.url}/api/v1/agent/snapshot?instance=${report.instance ?? 'broker-1'}`;
      const headers = { authorization: `Bearer ${token}`, 'content-type': SNAPSHOT_TYPE };
      return (await fetch(address, { method: 'POST', headers, body })).status;
    },
    async send(events: unknown[], stream = 'stream') {
      const response = await post('events', { stream, events });
      return response.ok ? response.json() : response.status;
    },
  };
  return peer;
}

export async function enrol(url: string, service, report = {}) {
  return protocolClient(url, (await service.agentTokens.create('brokers')).token, report);
}

/** A service of its own for one test, and a folder from which commands are run against it. */
export async function workplace(server: Awaited<ReturnType<typeof serve>>) {
  const service = await server.newService();
  const cwd = temporaryDirectory();
  const env = {
    BEAMGATE_URL: server.url,
    BEAMGATE_TOKEN: server.token,
    BEAMGATE_SERVICE: service.name,
  };
  return {
    service,
    cwd,
    env,
    run: (line: string, input?: string) => beamgate(line.split(' '), { env, cwd, input }),
    names: async () => (await service.export()).set.policies.map(({ name }) => name),
    write(path: string, content: object | string) {
      mkdirSync(dirname(join(cwd, path)), { recursive: true });
      writeFileSync(
        join(cwd, path),
        typeof content === 'string' ? content : JSON.stringify(content),
      );
    },
  };
}
