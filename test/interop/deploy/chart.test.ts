// The server's Helm chart, installed into a real API server. Its pods run as pod.ts says.

import { randomBytes } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { beforeAll, expect, test } from 'vitest';
import { parse } from 'yaml';
import { createClient } from '../../../src/client/index.ts';
import { freePort, LOOPBACK, startIssuer } from '../../../src/sandbox/index.ts';
import { waitFor } from '../../../src/sandbox/wait.ts';
import { writeCertificate } from '../../pulsar/certificate.ts';
import { allow, beamgate, enrol } from '../../server/fixture.ts';
import { atEnd, temporaryDirectory } from '../../store/databases.ts';
import { createKubernetes } from '../kubernetes.ts';
import { runProgram, runTool } from '../tools.ts';
import { CHART, helm, REQUIRED } from './helm.ts';
import { startPgBouncer } from './pgbouncer.ts';
import { startPod } from './pod.ts';

const OPERATOR = 'github.com/prometheus-operator/prometheus-operator@v0.85.0';
const ADMIN_TOKEN = `bgt_${randomBytes(32).toString('hex')}`;
const SECRETS = { 'admin-token': ADMIN_TOKEN, 'secret-key': randomBytes(32).toString('base64') };

const dir = temporaryDirectory();
const kubernetes = await createKubernetes(dir);
atEnd(kubernetes.stop);

beforeAll(async () => {
  await kubernetes.start();
  const download = ['go', '-C', dir, 'mod', 'download', '-json', OPERATOR];
  const { Dir } = JSON.parse(await runTool(download, 'install Go 1.24 or newer'));
  for (const plural of ['servicemonitors', 'prometheusrules']) {
    const file = join(Dir, `example/prometheus-operator-crd/monitoring.coreos.com_${plural}.yaml`);
    const definition = parse(readFileSync(file, 'utf8'));
    await kubernetes.call('/apis/apiextensions.k8s.io/v1/customresourcedefinitions', definition);
    const list = () => kubernetes.call(`/apis/monitoring.coreos.com/v1/${plural}`);
    await waitFor(plural, () => list().catch(() => false));
  }
});

/** Installs the chart into a new namespace that admits only restricted pods. */
async function install(namespace: string, secrets: Record<string, object>, values: object) {
  const labels = { 'pod-security.kubernetes.io/enforce': 'restricted' };
  await kubernetes.call('/api/v1/namespaces', { metadata: { name: namespace, labels } });
  const pathOf = (path: string, api = 'api/v1') => `/${api}/namespaces/${namespace}/${path}`;
  const get = async (path: string, api?: string) =>
    JSON.parse(await kubernetes.call(pathOf(path, api)));
  await kubernetes.call(pathOf('serviceaccounts'), { metadata: { name: 'default' } });
  for (const [name, stringData] of Object.entries(secrets))
    await kubernetes.call(pathOf('secrets'), { metadata: { name }, stringData });

  const where = ['--kubeconfig', kubernetes.kubeconfig, '--namespace', namespace];
  return {
    get,
    where,
    /** One pod. Each needs a port of its own, since they share this machine's network. */
    async startPod(ca?: string) {
      const address = { host: LOOPBACK, port: await freePort() };
      const command = ['upgrade', '--install', 'beamgate', CHART, ...where];
      const { code, stderr } = await helm(command, { ...REQUIRED, ...values, ...address });
      expect(code, stderr).toBe(0);
      expect(stderr).not.toMatch(/unknown field|would violate/);
      const { metadata, spec } = (await get('deployments/beamgate', 'apis/apps/v1')).spec.template;
      const pod = { metadata: { ...metadata, generateName: 'beamgate-' }, spec };
      const admitted = JSON.parse(await kubernetes.call(pathOf('pods'), pod));
      expect(spec.containers[0].securityContext.readOnlyRootFilesystem).toBe(true);
      expect((await get('services/beamgate')).spec.selector).toSatisfy((selector) =>
        Object.keys(selector).every((name) => selector[name] === metadata.labels[name]),
      );
      return startPod(admitted.spec, get, ca);
    },
  };
}

test('one server on SQLite serves TLS, and its data outlasts the pod and the release', async () => {
  const { certificate, key, certificateFile } = await writeCertificate(dir, 'server');
  const secrets = { beamgate: SECRETS, tls: { 'tls.crt': certificate, 'tls.key': key } };
  const release = await install('small', secrets, { tls: { secretName: 'tls' } });
  const run = ({ url }, line: string) => {
    const env = { BEAMGATE_URL: url, BEAMGATE_TOKEN: ADMIN_TOKEN };
    return beamgate(line.split(' '), { env: { ...env, NODE_EXTRA_CA_CERTS: certificateFile } });
  };

  const first = await release.startPod(certificate);
  expect([await first.isLive(), await first.isReady()]).toEqual([true, true]);
  expect(await run(first, 'apply -f examples/policies.yaml --yes')).toMatchObject({ code: 0 });
  expect(await run(first, `backup --out ${dir}/backup`)).toMatchObject({ code: 0 });
  expect(await run(first, `agent setup --out ${dir}/agent`)).toMatchObject({ code: 0 });
  await first.kill();

  const uninstall = ['helm', 'uninstall', 'beamgate', ...release.where];
  expect(await runProgram(...uninstall)).toMatchObject({ code: 0 });
  const second = await release.startPod(certificate);
  expect((await run(second, 'export')).stdout).toContain('billing-reads-orders');
});

test('several servers share PostgreSQL behind PgBouncer, with sign-in and monitoring', async () => {
  const database = await startPgBouncer();
  const issuer = await startIssuer({ clients: { ci: {} }, audience: 'beamgate' });
  atEnd(() => issuer.stop());
  const secrets = {
    beamgate: { ...SECRETS, 'database-password': database.password },
    database: { 'ca.crt': database.cert },
  };
  const release = await install('large', secrets, {
    replicas: 2,
    database: { url: `${database.url}?sslmode=verify-full`, caSecretName: 'database' },
    ingress: { enabled: true, host: 'beamgate.example.com' },
    trustProxy: ['10.0.0.0/8'],
    oidc: {
      clientId: 'console',
      settings: {
        ...issuer.brokerSettings,
        openIDAllowedAudiences: ['beamgate', 'other'],
        openIDCacheExpirationSeconds: 1_000_000,
      },
    },
    serviceMonitor: { enabled: true, tenants: { secretName: 'metrics' } },
    alerts: { enabled: true, docsUrl: 'https://git.example.com/beamgate/docs/' },
    dashboard: { enabled: true },
  });
  const [one, other] = [await release.startPod(), await release.startPod()];

  await createClient({ url: one.url, token: ADMIN_TOKEN }).members.set('user:ci', {
    role: 'administrator',
  });
  const service = createClient({ url: one.url, token: await issuer.token('ci') }).service();
  const agent = await enrol(other.url, service);
  await agent.sync({ waitMs: 20_000 });
  // It is given up before it ends, unless the other server hears of the change.
  const held = agent.sync({ waitMs: 60_000 }, AbortSignal.timeout(50_000));
  await service.apply({ source: 'test', set: { policies: [allow('shop')] } });
  expect(await held).toMatchObject({ revision: 1 });

  const monitoring = 'apis/monitoring.coreos.com/v1';
  const { endpoints } = (await release.get('servicemonitors/beamgate', monitoring)).spec;
  const scrapes = endpoints.map(async ({ path, authorization }) => {
    const headers = authorization && { authorization: `Bearer ${ADMIN_TOKEN}` };
    return (await fetch(other.url + path, { headers })).text();
  });
  expect(await Promise.all(scrapes)).toEqual([
    expect.stringContaining('beamgate_server_database_up 1'),
    expect.stringContaining('beamgate_tenant_refusals{'),
  ]);
  const { groups } = (await release.get('prometheusrules/beamgate', monitoring)).spec;
  expect(groups[0].rules[0].annotations.runbook_url).toBe(
    'https://git.example.com/beamgate/docs/runbooks/server-down.md',
  );
  const { data } = await release.get('configmaps/beamgate-dashboard');
  expect(JSON.parse(data['beamgate.json']).title).toBe('Beamgate');
  await release.get('ingresses/beamgate', 'apis/networking.k8s.io/v1');
  await release.get('poddisruptionbudgets/beamgate', 'apis/policy/v1');

  await database.bouncer.kill();
  expect([await one.isLive(), await one.isReady()]).toEqual([true, false]);
});

test.each([
  [{ replicas: 2 }, 'SQLite takes one server'],
  [{ database: { url: 'postgres://beamgate:hunter2@db/beamgate' } }, 'cannot hold the password'],
  [{ replicaCount: 3 }, 'replicaCount'],
  [{ database: { uri: 'postgres://db/beamgate' } }, 'uri'],
  [{ publicUrl: 'https://example.com/beamgate' }, 'publicUrl'],
  [{ secretName: '' }, 'set `secretName`'],
  [{ ingress: { enabled: true } }, 'set `ingress.host`'],
])('%j is refused', async (values, words) => {
  const { code, stderr } = await helm(['template', CHART], { ...REQUIRED, ...values });
  expect([code, stderr]).toEqual([1, expect.stringContaining(words)]);
  expect(stderr).not.toContain('hunter2');
});
