// The manual's recipe for Kubernetes, in both discovery modes, with a real API server.

import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { beforeAll, describe, expect, test } from 'vitest';
import { stringify } from 'yaml';
import { BROKER_ROLE, OIDC_PROVIDER, TOKEN_PROVIDER } from '../../../src/sandbox/index.ts';
import { writeProperties } from '../../../src/sandbox/properties.ts';
import { expectDelivery, expectRefused, useHarness } from '../../broker/harness.ts';
import {
  expectRejected,
  sendOverWebSocket,
  withForeignSignature,
} from '../../broker/oidc/clients.ts';
import { recipe } from '../../oidc/recipe.ts';
import { beamgate } from '../../server/fixture.ts';
import { atEnd, temporaryDirectory } from '../../store/databases.ts';
import { createKubernetes } from '../kubernetes.ts';

const TOPIC = 'sales/orders/eu';
const RECIPE = recipe('Kubernetes');

const dir = temporaryDirectory();
const kubernetes = await createKubernetes(dir);
atEnd(kubernetes.stop);

// Neither way can find a cluster of the user's own.
const inPod = {
  HOME: dir,
  KUBECONFIG: '',
  KUBERNETES_SERVICE_HOST: new URL(kubernetes.url).hostname,
  KUBERNETES_SERVICE_PORT: new URL(kubernetes.url).port,
};
const byKubeconfig = { HOME: dir, KUBECONFIG: join(dir, 'kubeconfig') };
const publicKeys = { openIDKubernetesServiceAccountDir: dir };
const trustedIssuer = {
  openIDFallbackDiscoveryMode: 'KUBERNETES_DISCOVER_TRUSTED_ISSUER',
  openIDTokenIssuerTrustCertsFilePath: kubernetes.caFile,
};

beforeAll(async () => {
  await kubernetes.start();
  await kubernetes.addAccount('pulsar', 'broker');
  await kubernetes.addAccount('sales', 'loader');
  await kubernetes.addAccount('hr', 'loader');
  await writeFile(join(dir, 'token'), await kubernetes.token('pulsar', 'broker'));
  await writeFile(join(dir, 'pulsar-token'), await kubernetes.token('pulsar', 'broker', 'pulsar'));
  const kubeconfig = {
    'current-context': 'test',
    contexts: [{ name: 'test', context: { cluster: 'test', user: 'broker' } }],
    clusters: [
      { name: 'test', cluster: { server: kubernetes.url, 'certificate-authority': 'ca.crt' } },
    ],
    users: [{ name: 'broker', user: { tokenFile: 'token' } }],
  };
  await writeFile(byKubeconfig.KUBECONFIG, stringify(kubeconfig));
});

const podIn = async (namespace: string, audiences = ['pulsar']) => ({
  token: await kubernetes.token(namespace, 'loader', ...audiences),
});

/** What `token inspect` says of a pod's token. */
async function inspect(settings: object, env: object) {
  const file = join(dir, 'inspected.conf');
  await writeProperties(file, { ...RECIPE, ...settings });
  const command = ['token', 'inspect', '--config', file, '--json'];
  return JSON.parse((await beamgate(command, { env, input: (await podIn('sales')).token })).stdout);
}

function guardsPods(settings: object, env: Record<string, string>) {
  const h = useHarness({
    env,
    features: ['websocket'],
    settings: {
      ...RECIPE,
      ...settings,
      authenticationProviders: `${TOKEN_PROVIDER},${OIDC_PROVIDER}`,
      superUserRoles: `${RECIPE.superUserRoles},${BROKER_ROLE}`,
      brokerClientAuthenticationParameters: pathToFileURL(join(dir, 'pulsar-token')).href,
    },
  });
  beforeAll(async () => {
    await h.namespace('sales/orders');
    await h.apply(`
policies:
  - { name: own, allow: [produce, consume], subjects: [token-group:sales], resources: [sales/orders] }
`);
  });
  const send = async (who) => (await h.client(who)).send(TOPIC, 'hello');

  test('a pod is allowed by its namespace', async () => {
    const client = await h.client(await podIn('sales'));
    await expectDelivery(await client.producer(TOPIC), await client.subscribe(TOPIC, 'own'));
    await expectRefused(send(await podIn('hr')));
  });

  test('a token for the API server, or with another signature, is rejected', async () => {
    await expectRejected(send(await podIn('sales', [])));
    await expectRejected(send({ token: await withForeignSignature((await podIn('sales')).token) }));
  });

  test("the broker's own client signs in with its projected token", async () => {
    expect(await sendOverWebSocket(h.broker, TOPIC, (await podIn('sales')).token)).toBe('ok');
  });

  test('`token inspect` agrees', async () => {
    expect(await inspect(settings, env)).toMatchObject({
      principal: 'system:serviceaccount:sales:loader',
      groups: ['sales'],
    });
  });
}

describe('public keys, from inside a pod, on the default roles', () =>
  guardsPods(publicKeys, inPod));

describe('a trusted issuer, by a kubeconfig', () => {
  test('is out of reach until discovery is open to everybody', async () => {
    expect(await inspect(trustedIssuer, byKubeconfig)).toMatchObject({
      code: 'ERROR_RETRIEVING_PROVIDER_METADATA',
      cause: expect.stringContaining('status 403'),
    });
  });

  describe('once it is', () => {
    beforeAll(async () => {
      await kubernetes.call('/apis/rbac.authorization.k8s.io/v1/clusterrolebindings', {
        metadata: { name: 'open-discovery' },
        roleRef: { kind: 'ClusterRole', name: 'system:service-account-issuer-discovery' },
        subjects: [{ kind: 'Group', name: 'system:unauthenticated' }],
      });
    });
    guardsPods(trustedIssuer, byKubeconfig);
  });
});
