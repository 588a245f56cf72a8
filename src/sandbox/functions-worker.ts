import type { ChildProcessWithoutNullStreams } from 'node:child_process';
import { mkdir } from 'node:fs/promises';
import { join } from 'node:path';
import { BROKER_ROLE, type Broker } from './broker.ts';
import { Daemon } from './child.ts';
import { writeWorkerSettings } from './features.ts';
import { Jvm } from './jvm.ts';
import { freePort, LOOPBACK } from './ports.ts';
import type { Settings } from './properties.ts';
import { TOKEN_PROVIDER } from './tokens.ts';

export interface FunctionsWorkerOptions {
  /** One that is part of a cluster, whose metadata store the worker reads. */
  broker: Broker;
  /** Without one, Pulsar's own. */
  authorizationProvider?: string;
  /** What goes under `properties:` in its settings. */
  properties?: Settings;
  /** The rest of its settings, over the defaults. */
  settings?: object;
  extraJars?: string[];
}

/** Pulsar's functions worker in a process of its own, of the same release as its broker. */
export class FunctionsWorker extends Daemon {
  readonly #dir: string;
  readonly #port: number;
  readonly #options: FunctionsWorkerOptions;

  constructor(dir: string, port: number, options: FunctionsWorkerOptions) {
    super('the functions worker', join(dir, 'worker.log'));
    this.#dir = dir;
    this.#port = port;
    this.#options = options;
  }

  get webUrl(): string {
    return `http://${LOOPBACK}:${this.#port}`;
  }

  protected async spawn(): Promise<ChildProcessWithoutNullStreams> {
    const { broker, authorizationProvider, properties, settings } = this.#options;
    const file = await writeWorkerSettings(this.#dir, await broker.tokens.mint(BROKER_ROLE), {
      workerId: `worker-${this.#port}`,
      workerHostname: LOOPBACK,
      workerPort: this.#port,
      pulsarFunctionsCluster: broker.settings.clusterName,
      pulsarServiceUrl: broker.serviceUrl,
      pulsarWebServiceUrl: broker.webUrl,
      configurationMetadataStoreUrl: broker.settings.configurationMetadataStoreUrl,
      authenticationEnabled: true,
      authenticationProviders: [TOKEN_PROVIDER],
      authorizationEnabled: true,
      authorizationProvider,
      superUserRoles: [BROKER_ROLE],
      properties: { tokenSecretKey: broker.tokens.secretKey, ...properties },
      ...settings,
    });
    const jvm = await Jvm.prepare('broker', 'broker', broker.version, this.#dir);
    const main = 'io.beamgate.sandbox.LoopbackWorker';
    return jvm.spawn(['io.beamgate.sandbox.Tether', main, file], this.#options);
  }

  protected async isReady(): Promise<boolean> {
    const token = await this.#options.broker.tokens.mint(BROKER_ROLE);
    const response = await fetch(`${this.webUrl}/admin/v2/worker/cluster/leader`, {
      headers: { authorization: `Bearer ${token}` },
    });
    await response.arrayBuffer();
    return response.ok;
  }
}

/** Starts a worker, with its files in the broker's folder, and resolves once it knows its leader. */
export async function startFunctionsWorker(
  options: FunctionsWorkerOptions,
): Promise<FunctionsWorker> {
  const port = await freePort();
  const dir = join(options.broker.dir, `worker-${port}`);
  await mkdir(dir, { recursive: true });
  const worker = new FunctionsWorker(dir, port, options);
  await worker.start();
  return worker;
}
