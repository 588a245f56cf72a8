// Our values for Apache Pulsar's own chart. BEAMGATE_PULSAR_CHART names a copy of its version 4.7.0.

import { join } from 'node:path';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { partsInManifests } from '../../../src/pulsar/doctor/manifests.ts';
import {
  agentJar,
  type FunctionsWorker,
  type Issuer,
  type PulsarProxy,
  startFunctionsWorker,
  startIssuer,
} from '../../../src/sandbox/index.ts';
import { expectDelivery, expectRefused, useHarness } from '../../broker/harness.ts';
import { useStorage } from '../../broker/use-cluster.ts';
import { ROOT } from '../../docs/pages.ts';
import { beamgate } from '../../server/fixture.ts';
import { render } from './helm.ts';

const CHART = process.env.BEAMGATE_PULSAR_CHART;
if (!CHART) console.warn("BEAMGATE_PULSAR_CHART is not set, so Pulsar's chart is not tested.");

const [AGENT, OIDC] = ['pulsar-helm-values.yaml', 'pulsar-helm-values-oidc.yaml'];
const TOPIC = 'sales/orders/eu';

function renderPulsar(files: string[], values = {}) {
  const given = files.flatMap((file) => ['--values', join(ROOT, 'deploy', file)]);
  return render(['pulsar', CHART, ...given], {
    'victoria-metrics-k8s-stack': { enabled: false },
    components: { function_worker: true },
    ...values,
  });
}

describe.skipIf(!CHART).each([[[AGENT]], [[AGENT, OIDC]]])('with %j', (files) => {
  test("doctor finds nothing but the flaws of the chart's own release", async () => {
    const { text } = await renderPulsar(files);
    const { stdout } = await beamgate(['doctor', '--config', '-', '--json'], { input: text });
    const { read, findings } = JSON.parse(stdout);
    expect(read).toHaveLength(3);
    const ids = findings.map(({ id }) => id).filter((id) => !id.startsWith('gap/'));
    expect(ids).toEqual(['known-flaws']);
  });

  test('each pod has the JAR and time to wait for a snapshot, and secrets are made', async () => {
    const { find } = await renderPulsar(files);
    for (const name of ['broker', 'proxy', 'function-worker']) {
      const { initContainers, containers, volumes } = find('StatefulSet', name).spec.template.spec;
      const [{ volumeMounts, startupProbe }] = containers;
      const [jarMount] = initContainers.find((it) => it.name === 'beamgate-agent').volumeMounts;
      expect(volumeMounts).toContainEqual(jarMount);
      expect(volumes.map((it) => it.name)).toEqual(
        expect.arrayContaining(volumeMounts.map((it) => it.name)),
      );
      const { data } = find('ConfigMap', name);
      expect(data.PULSAR_EXTRA_CLASSPATH).toBe(`${jarMount.mountPath}/agent.jar`);
      if (name === 'proxy') continue;
      const [, waitMs] = Object.entries(data).find(([key]) => key.endsWith('StartupWaitMs'));
      const { periodSeconds, failureThreshold } = startupProbe;
      expect(periodSeconds * failureThreshold).toBeGreaterThan(waitMs / 1000 + 120);
    }
    expect(find('Job', 'jwt-secret-init')).toBeDefined();
  });
});

describe.skipIf(!CHART)('a broker, a proxy and a worker with the rendered settings', () => {
  const SECURITY = /^(authenticat|authoriz|forwardAuth|superUserRoles|proxyRoles|openID|beamgate)/;
  const startStorage = useStorage();
  const h = useHarness(async () => ({ start: false, cluster: await startStorage() }));
  let issuer: Issuer;
  let proxy: PulsarProxy;
  let worker: FunctionsWorker;
  afterAll(() => Promise.all([issuer?.stop(), worker?.kill()]));

  beforeAll(async () => {
    issuer = await startIssuer({ clients: { loader: { groups: ['ingest'] }, crawler: {} } });
    const openid = { openIDAllowedTokenIssuers: [issuer.url], openIDRequireIssuersUseHttps: false };
    const { text } = await renderPulsar([AGENT, OIDC], {
      auth: { authentication: { openid } },
      function_worker: {
        configData: {
          PF_properties_openIDAllowedTokenIssuers: issuer.url,
          PF_properties_openIDRequireIssuersUseHttps: 'false',
          PF_properties_openIDIssuerMainUrl: issuer.url,
          PF_properties_openIDIssuerMainPrefix: 'main:',
        },
      },
    });
    // Addresses, ports, keys and files are the sandbox's.
    const rendered = (kind: string, from: 'values' | 'pluginProperties' = 'values') => {
      const { settings } = partsInManifests('chart', text).find((it) => it.kind === kind);
      return Object.fromEntries([...settings[from]].filter(([name]) => SECURITY.test(name)));
    };
    const places = (instance: string) => ({
      beamgateServerUrl: h.server.url,
      beamgateTokenFile: h.agentTokenFile,
      beamgateCacheDir: join(h.dir, instance, 'cache'),
    });

    const { broker } = h;
    for (const name of Object.keys(h.stack.agentSettings(''))) broker.settings[name] = undefined;
    Object.assign(broker.settings, rendered('broker'), places('broker'));
    // The sandbox calls its broker as `broker`, where the chart has `broker-admin`.
    const withSandbox = (roles: string) => roles.replace('broker-admin', 'broker');
    broker.settings.superUserRoles = withSandbox(broker.settings.superUserRoles);
    await broker.start();

    const extraJars = [agentJar()];
    proxy = await h.proxy({
      role: 'proxy-admin',
      forwardCredentials: false,
      settings: rendered('proxy'),
      extraJars,
    });
    const settings = rendered('worker');
    worker = await startFunctionsWorker({
      broker,
      extraJars,
      properties: {
        ...rendered('worker', 'pluginProperties'),
        ...places('worker'),
        beamgateInstance: 'worker',
      },
      settings: {
        ...settings,
        authenticationProviders: settings.authenticationProviders.split(','),
        superUserRoles: withSandbox(settings.superUserRoles).split(','),
        proxyRoles: settings.proxyRoles.split(','),
      },
    });

    await h.namespace('sales/orders');
    await h.service.apply({
      source: 'test',
      set: {
        policies: [
          { name: 'in', allow: ['produce', 'consume'], subjects: ['token-group:ingest'] },
          { name: 'run', allow: ['functions'], subjects: ['token-group:main:ingest'] },
        ].map((policy) => ({ ...policy, resources: ['sales'] })),
      },
    });
    expect(await h.service.rollout()).toMatchObject({ complete: true });
  });

  test("a token's groups decide behind the proxy, and `admin` is no superuser", async () => {
    const loader = await h.client(issuer.credentials('loader'), { url: proxy.serviceUrl });
    const consumer = await loader.subscribe(TOPIC, 'any');
    await expectDelivery(await loader.producer(TOPIC), consumer);
    for (const who of [issuer.credentials('crawler'), 'admin'])
      await expectRefused((await h.client(who, { url: proxy.serviceUrl })).producer(TOPIC));
  });

  test('the worker decides by the policies, under the rules of its issuer', async () => {
    const list = async (who) =>
      (await h.rest(who, 'GET', '/admin/v3/functions/sales/orders', { url: worker.webUrl })).status;
    expect(await list({ token: await issuer.token('loader') })).toBe(200);
    expect(await list({ token: await issuer.token('crawler') })).toBeOneOf([401, 403]);
    expect(await list('admin')).toBeOneOf([401, 403]);
  });
});
