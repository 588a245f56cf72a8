import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, readdirSync, readFileSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { createClient } from '../../src/client/index.ts';
import { cliScript } from '../../src/sandbox/artifacts.ts';
import { DEFAULT_VERSION } from '../../src/sandbox/index.ts';
import { blocksOf } from '../docs/pages.ts';
import { Terminal } from '../docs/terminal.ts';
import { VERSION } from './harness.ts';

// How the demo ends does not depend on the release of Pulsar.
const IS_DEFAULT = VERSION === DEFAULT_VERSION;
const PATIENCE = { timeout: 170_000 };

function newFolder() {
  const folder = mkdtempSync(join(tmpdir(), "beamgate's démo "));
  onTestFinished(() => rmSync(folder, { recursive: true, force: true }));
  return folder;
}

/** Starts `beamgate demo` in a process group of its own, as a shell does. */
function startDemo(data: string, ...args: string[]) {
  const demo = [cliScript(), 'demo', '--pulsar', VERSION, '--data', data, ...args];
  const child = spawn(process.execPath, demo, { detached: true });
  onTestFinished(() => void child.kill('SIGKILL'));
  const output = { stdout: '', stderr: '' };
  child.stdout.on('data', (chunk) => (output.stdout += chunk));
  child.stderr.on('data', (chunk) => (output.stderr += chunk));
  const code = once(child, 'close').then(([code]) => code);
  return { pid: child.pid as number, output, code };
}

/** The command lines of the live processes in a group. */
function processesIn(group: number) {
  const lines = execFileSync('ps', ['-A', '-ww', '-o', 'pgid=,stat=,args='], { encoding: 'utf8' });
  return lines.split('\n').filter((line) => new RegExp(`^ *${group} +[^Z ]`).test(line));
}

function expectTour(stdout: string) {
  for (const line of [
    /allowed +broker creates .*superUserRoles/,
    /refused +alice sends to sales\/orders\/placed .*no usable snapshot/,
    /allowed +alice sends to .*3 partitions.*`analysts-write-orders` allows/,
    /allowed +billing receives it as billing-eu .*`billing-reads-orders` allows/,
    /refused +alice sends to sales\/orders\/audit .*`audit-topic-is-closed` denies/,
    /refused +billing subscribes as audit .*no policy allows/,
    /refused +billing resets audit/,
    /refused +billing deletes audit/,
    /allowed +olga creates the tenant/,
    /refused +erik creates the tenant/,
    /allowed +tara creates the namespace sales/,
    /refused +tara creates the namespace hr/,
    /allowed +scanner sends from 127\.0\.0\.9 /,
    /refused +scanner .* REST from 127\.0\.0\.17 /,
    /allowed +loader .*`ingest-writes-orders` allows/,
    /refused +bob sends.*\n.*joins the group.*\n +allowed +bob sends/,
    /cut off +billing/,
    /refused +dana subscribes.*\n.*approves.*\n +allowed +dana .*`request-\w+` allows.*\n +cut off +dana/,
    /\$ beamgate audit .*\n.*COUNT.*\n.*allowed +\d+ +alice +topic\.PRODUCE/,
  ]) {
    expect(stdout).toMatch(line);
  }
}

test.skipIf(IS_DEFAULT)(
  '--once shows clients allowed, refused and cut off, and leaves only demo.json',
  async () => {
    const data = newFolder();
    writeFileSync(join(data, 'notes.txt'), 'mine');
    const { pid, output, code } = startDemo(data, '--once');
    expect(await code, output.stderr).toBe(0);

    expectTour(output.stdout);
    expect(readdirSync(data)).toEqual(['demo.json', 'notes.txt']);
    expect(statSync(join(data, 'demo.json')).mode & 0o777).toBe(0o600);
    expect(processesIn(pid)).toEqual([]);
  },
);

test.runIf(IS_DEFAULT)(
  'it stays up for "Getting started" and what it suggests, and Ctrl-C leaves no process behind',
  async () => {
    const folder = newFolder();
    const data = join(folder, '.beamgate/demo');
    const { pid, output, code } = startDemo(data);
    await expect
      .poll(() => output.stdout + output.stderr, PATIENCE)
      .toMatch(/beamgate apply -f .*\n|^error/m);
    expectTour(output.stdout);
    expect(output.stderr).not.toMatch(/warn/i);
    expect(statSync(join(data, 'demo.json')).mode & 0o777).toBe(0o600);

    const page = 'docs/getting-started.md';
    expect(output.stdout).toContain(blocksOf(page, '1. Install').at(-1).text);
    const terminal = new Terminal(folder);
    terminal.setUp(blocksOf(page, '2. Open')[0].text);
    expect(await terminal.follow(blocksOf(page))).toBe(6);

    const { server, broker, tokens } = JSON.parse(readFileSync(join(data, 'demo.json'), 'utf8'));
    const aliceSees = async () => {
      const url = `${broker.webUrl}/admin/v2/persistent/sales/orders/placed/stats`;
      return (await fetch(url, { headers: { authorization: `Bearer ${tokens.alice}` } })).ok;
    };
    expect(await aliceSees()).toBe(true);

    const suggestions = output.stdout.split('Try, in another terminal:')[1] ?? '';
    const answers = execFileSync('sh', { input: suggestions, encoding: 'utf8', stdio: 'pipe' });
    expect(answers).toContain('audit-topic-is-closed');
    expect(answers).toContain('billing-eu');
    expect(answers).toMatch(/open .*user:dana.*\n.*ended .*user:dana/);
    expect(await aliceSees()).toBe(false);
    const { audit } = createClient({ url: server.url, token: server.adminToken }).service();
    const sixDaysAgo = Date.now() - 6 * 86_400_000;
    expect((await audit.search({ until: sixDaysAgo })).events).not.toEqual([]);

    const running = processesIn(pid);
    expect(running.filter((line) => !line.includes('jobs/main.js'))).toHaveLength(4);
    for (const secret of [server.adminToken, ...Object.values(tokens)]) {
      expect(`${running}${output.stdout}${output.stderr}`).not.toContain(secret);
    }
    process.kill(-pid, 'SIGINT');
    expect(await code).toBe(0);
    await expect.poll(() => processesIn(pid)).toEqual([]);
    expect(readdirSync(data)).toEqual(['demo.json']);
  },
);

test.runIf(IS_DEFAULT)('kill -9 leaves no process behind either', async () => {
  const { pid } = startDemo(newFolder());
  await expect.poll(() => String(processesIn(pid)), PATIENCE).toContain('PulsarStandaloneStarter');
  process.kill(pid, 'SIGKILL');
  await expect.poll(() => processesIn(pid)).toEqual([]);
});

test('an unknown version or an unusable folder is named', async () => {
  const file = join(newFolder(), 'file');
  writeFileSync(file, '');
  const [version, folder] = [startDemo(newFolder(), '--pulsar', '2.11'), startDemo(file)];
  expect([await version.code, await folder.code]).toEqual([2, 2]);
  expect(version.output.stderr).toMatch(/cannot run Pulsar `2\.11`\nhint: choose one of 3\.0/);
  expect(folder.output.stderr).toContain(`cannot write in \`${file}\``);
});
