// A real Prometheus scrapes the demo, with the settings that the manual shows.

import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { beforeAll, expect, test } from 'vitest';
import { parse } from 'yaml';
import { freePort, LOOPBACK } from '../../../src/sandbox/index.ts';
import { blocksOf, read } from '../../docs/pages.ts';
import { beamgate, startCommand } from '../../server/fixture.ts';
import { atEnd, temporaryDirectory } from '../../store/databases.ts';
import { flags, Service } from '../tools.ts';
import { validateOcsf } from './ocsf.ts';
import { RULES, RULES_FILE } from './rules.ts';

const { panels, templating } = JSON.parse(read('deploy/chart/monitoring/dashboard.json'));
const QUERIES = panels.flatMap(({ targets }) => targets.map(({ expr }) => expr));

const dir = temporaryDirectory();
const address = `${LOOPBACK}:${await freePort()}`;
let demo: { server: { url: string; adminToken: string }; broker: { webUrl: string }; tokens };

const run = (line: string) =>
  beamgate(line.split(' '), {
    env: { BEAMGATE_URL: demo.server.url, BEAMGATE_TOKEN: demo.server.adminToken },
  });

async function ask(path: string, parameters = {}) {
  const url = `http://${address}/api/v1/${path}?${new URLSearchParams(parameters)}`;
  const { data, error } = await (await fetch(url)).json();
  return data ?? expect.fail(error);
}

const alerts = async () => (await ask('alerts')).alerts.map(({ labels }) => labels.alertname);

beforeAll(async () => {
  const { nextLine, stop } = startCommand(['demo', '--data', dir]);
  atEnd(() => stop('SIGINT'));
  while (!(await nextLine()).startsWith('Try, in another terminal'));
  demo = JSON.parse(readFileSync(join(dir, 'demo.json'), 'utf8'));
  const { stdout: token } = await run('api-token create prometheus --role auditor');
  writeFileSync(join(dir, 'prometheus.token'), token);

  const { text } = blocksOf('docs/guides/monitoring.md').find((it) => /^scrape_/m.test(it.text));
  const shown = text
    .replaceAll('scheme: https', 'scheme: http')
    .replaceAll('beamgate.example.com', new URL(demo.server.url).host)
    .replace('broker-1.example.com:8080', new URL(demo.broker.webUrl).host);
  const global = { scrape_interval: '1s', evaluation_interval: '1s' };
  const settings = { ...parse(shown), global, rule_files: [RULES_FILE] };
  writeFileSync(join(dir, 'prometheus.yml'), JSON.stringify(settings));
  const options = {
    'config.file': 'prometheus.yml',
    'storage.tsdb.path': 'series',
    'web.listen-address': address,
  };
  const prometheus = new Service(['prometheus', ...flags(options)], dir, async () => {
    const { result } = await ask('query', { query: 'sum_over_time(up[1m]) >= 3' });
    return result.length === 3;
  });
  atEnd(() => prometheus.kill());
  await prometheus.start();
});

test.each(QUERIES)('the dashboard gets data from %s', async (expr) => {
  const query = expr.replaceAll('$service', 'pulsar').replaceAll('$__rate_interval', '1m');
  expect((await ask('query', { query })).result).not.toEqual([]);
});

test("the dashboard's menu has the service", async () => {
  const [, series, label] = /^label_values\((\w+), (\w+)\)$/.exec(templating.list[1].query);
  expect(await ask(`label/${label}/values`, { 'match[]': series })).toEqual(['pulsar']);
});

test('the rules name only metrics that exist', async () => {
  const known = [...Object.keys(await ask('metadata')), ...(await ask('label/__name__/values'))];
  const named = RULES.flatMap(({ expr }) => expr.match(/beamgate_\w+/g));
  expect(named.filter((name) => !known.includes(name))).toEqual([]);
});

test('real faults raise their alerts', async () => {
  await expect.poll(alerts).not.toContain('BeamgateServerDown');
  expect((await alerts()).join()).not.toMatch(/Broker|Disk|Mode|Enforcing|Agents|Tenant/);

  const stats = `${demo.broker.webUrl}/admin/v2/persistent/sales/orders/placed/stats`;
  const headers = { authorization: `Bearer ${demo.tokens.erik}` };
  for (let call = 0; call < 101; call++) await (await fetch(stats, { headers })).text();
  await expect
    .poll(async () => (await ask('alerts')).alerts.map(({ annotations }) => annotations.summary))
    .toContain('Clients of the tenant sales are being refused.');

  await run('service mode shadow --tenant sales --yes');
  await expect.poll(alerts).toContain('BeamgateNotEnforcing');
  await run('service mode off --yes');
  await expect.poll(alerts).toContain('BeamgateModeOff');
});

test("the demo's real events are valid OCSF", async () => {
  const access = await run('audit --agent broker-1 --all --format ocsf');
  const changes = await run('audit --admin --all --format ocsf');
  expect(await validateOcsf(access.stdout + changes.stdout)).toMatch(/^\d{3} events\n$/);
});
