import { generateKeyPairSync, randomUUID } from 'node:crypto';
import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { Agent, request } from 'undici';
import { freePort, LOOPBACK } from '../../src/sandbox/index.ts';
import { certificate } from '../oidc/conformance/world.ts';
import { flags, Service } from './tools.ts';

/** A real `kube-apiserver` on loopback, with RBAC and its default roles. It is its own issuer. */
export async function createKubernetes(dir: string) {
  const local = async (scheme: string) => `${scheme}://${LOOPBACK}:${await freePort()}`;
  const [url, store, peer] = [await local('https'), await local('http'), await local('http')];
  const { key, cert } = await certificate('kube-apiserver');
  const { privateKey } = generateKeyPairSync('rsa', { modulusLength: 2048 });
  const adminToken = randomUUID();
  const files = {
    'ca.crt': cert,
    'tls.key': key,
    'accounts.key': privateKey.export({ type: 'pkcs1', format: 'pem' }),
    'tokens.csv': `${adminToken},admin,admin,system:masters\n`,
  };
  files['admin.conf'] = JSON.stringify({
    'current-context': 'test',
    contexts: [{ name: 'test', context: { cluster: 'test', user: 'admin' } }],
    clusters: [{ name: 'test', cluster: { server: url, 'certificate-authority': 'ca.crt' } }],
    users: [{ name: 'admin', user: { token: adminToken } }],
  });
  for (const [name, text] of Object.entries(files)) await writeFile(join(dir, name), text);

  const dispatcher = new Agent({ connect: { ca: cert } });
  async function call(path: string, body?: object) {
    const answer = await request(url + path, {
      dispatcher,
      method: body ? 'POST' : 'GET',
      body: JSON.stringify(body),
      headers: { authorization: `Bearer ${adminToken}`, 'content-type': 'application/json' },
    });
    const text = await answer.body.text();
    if (answer.statusCode >= 300) throw new Error(`Kubernetes answered ${path} with ${text}`);
    return text;
  }

  const etcd = {
    'listen-client-urls': store,
    'advertise-client-urls': store,
    'listen-peer-urls': peer,
    'initial-advertise-peer-urls': peer,
    'initial-cluster': `default=${peer}`,
  };
  const apiServer = {
    'etcd-servers': store,
    'bind-address': LOOPBACK,
    'advertise-address': LOOPBACK,
    'secure-port': new URL(url).port,
    'endpoint-reconciler-type': 'none',
    'tls-cert-file': 'ca.crt',
    'tls-private-key-file': 'tls.key',
    'authorization-mode': 'RBAC',
    'token-auth-file': 'tokens.csv',
    'service-account-key-file': 'accounts.key',
    'service-account-signing-key-file': 'accounts.key',
    'service-account-issuer': url,
    'service-account-jwks-uri': `${url}/openid/v1/jwks`,
  };
  const servers = [
    new Service(['etcd', ...flags(etcd)], dir, async () => (await fetch(`${store}/health`)).ok),
    new Service(
      ['kube-apiserver', ...flags(apiServer)],
      dir,
      async () => (await call('/readyz')) === 'ok',
    ),
  ];

  return {
    url,
    kubeconfig: join(dir, 'admin.conf'),
    caFile: join(dir, 'ca.crt'),
    call,
    async start() {
      for (const server of servers) await server.start();
    },
    stop: () => Promise.all([dispatcher.destroy(), ...servers.map((server) => server.kill())]),
    /** Adds a namespace with one service account. */
    async addAccount(namespace: string, name: string) {
      await call('/api/v1/namespaces', { metadata: { name: namespace } });
      await call(`/api/v1/namespaces/${namespace}/serviceaccounts`, { metadata: { name } });
    },
    /** What the kubelet would project. With no audience, the token is for the API server. */
    async token(namespace: string, name: string, ...audiences: string[]): Promise<string> {
      const path = `/api/v1/namespaces/${namespace}/serviceaccounts/${name}/token`;
      return JSON.parse(await call(path, { spec: { audiences } })).status.token;
    },
  };
}
