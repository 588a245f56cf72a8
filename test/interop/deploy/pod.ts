// No kubelet can run here. This starts a pod's one container as its spec says, in a sandbox that has
// the files of the Dockerfile's image, and nothing writable but the pod's volumes.

import { existsSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { Agent, request } from 'undici';
import { ROOT } from '../../docs/pages.ts';
import { atEnd, temporaryDirectory } from '../../store/databases.ts';
import { Service } from '../tools.ts';

const BIN = '/usr/local/bin';
const IMAGE = [
  ...['/usr', '/bin', '/lib', '/lib64'].filter(existsSync).map((path) => ['--ro-bind', path, path]),
  ...['package.json', 'node_modules', 'dist'].map((name) => [
    ...['--ro-bind', join(ROOT, name), `/opt/beamgate/${name}`],
  ]),
  ['--tmpfs', BIN, '--ro-bind', process.execPath, `${BIN}/node`],
  ['--symlink', '/opt/beamgate/dist/cli/main.js', `${BIN}/beamgate`, '--remount-ro', BIN],
  ['--setenv', 'PATH', `${BIN}:/usr/bin`, '--chdir', '/opt/beamgate', '--dev', '/dev'],
  ['--unshare-pid', '--proc', '/proc', '--die-with-parent'],
].flat();

/** The folder of each persistent volume claim. */
const claims = new Map<string, string>();

/**
 * `get` reads an object in the pod's namespace, such as `secrets/beamgate`. The pod is up once its
 * start-up probe passes.
 */
export async function startPod({ containers: [container], volumes, securityContext }, get, ca?) {
  async function contentsOf({ secret, configMap }) {
    if (configMap) return (await get(`configmaps/${configMap.name}`)).data;
    const { data } = await get(`secrets/${secret.secretName}`);
    return Object.fromEntries(Object.entries(data).map(([key, value]) => [key, atob(value)]));
  }

  async function folderOf(volume) {
    const claim = volume.persistentVolumeClaim?.claimName;
    const folder = claims.get(claim) ?? temporaryDirectory();
    if (claim) {
      await get(`persistentvolumeclaims/${claim}`);
      claims.set(claim, folder);
    } else if (!volume.emptyDir) {
      for (const [name, text] of Object.entries(await contentsOf(volume)))
        writeFileSync(join(folder, name), text);
    }
    return folder;
  }

  const sandbox = ['bwrap', '--unshare-user', '--uid', `${securityContext.runAsUser}`, ...IMAGE];
  for (const { name, mountPath, readOnly } of container.volumeMounts) {
    const folder = await folderOf(volumes.find((it) => it.name === name));
    sandbox.push(readOnly ? '--ro-bind' : '--bind', folder, mountPath);
  }
  for (const { name, value, valueFrom } of container.env) {
    const from = valueFrom?.secretKeyRef;
    const found = from
      ? (await contentsOf({ secret: { secretName: from.name } }))[from.key]
      : value;
    if (found !== undefined) sandbox.push('--setenv', name, found);
    else if (!from.optional) throw new Error(`the secret has no \`${from.key}\``);
  }

  const dispatcher = new Agent({ connect: { ca } });
  const urlOf = ({ scheme, port }) =>
    `${scheme.toLowerCase()}://127.0.0.1:${container.ports.find((it) => it.name === port).containerPort}`;
  async function passes({ httpGet }) {
    const { statusCode, body } = await request(urlOf(httpGet) + httpGet.path, { dispatcher });
    await body.dump();
    return statusCode === 200;
  }

  const command = [...sandbox, '--remount-ro', '/', ...container.command, ...container.args];
  const pod = new Service(command, temporaryDirectory(), () => passes(container.startupProbe));
  atEnd(() => pod.kill());
  await pod.start().catch(() => Promise.reject(new Error(pod.log())));
  return {
    url: urlOf(container.startupProbe.httpGet),
    isLive: () => passes(container.livenessProbe),
    isReady: () => passes(container.readinessProbe),
    kill: () => pod.kill(),
  };
}
