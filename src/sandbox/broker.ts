import type { ChildProcessWithoutNullStreams } from 'node:child_process';
import { mkdir } from 'node:fs/promises';
import { join } from 'node:path';
import { Daemon } from './child.ts';
import { bookieSettings, type Cluster } from './cluster.ts';
import { type Feature, featureSettings, writeWorkerSettings } from './features.ts';
import { Jvm, type JvmOptions } from './jvm.ts';
import { freePort, LOOPBACK } from './ports.ts';
import { type Settings, writeProperties } from './properties.ts';
import { StaticTokens, TOKEN_PLUGIN, TOKEN_PROVIDER } from './tokens.ts';
import { DEFAULT_VERSION, type PulsarVersion } from './versions.ts';

/** The superuser role with which a sandbox broker calls itself. */
export const BROKER_ROLE = 'broker';

export interface BrokerOptions extends JvmOptions {
  /** An absolute path. Holds its settings, data and log. It is made if need be, and never removed. */
  dir: string;
  version?: PulsarVersion;
  /**
   * Lines of `broker.conf`, over the defaults: static tokens, Pulsar's own authorization, the
   * superuser `broker` and the cluster `standalone`.
   */
  settings?: Settings;
  /** Added to the class path, as if copied into `lib`. */
  extraJars?: string[];
  features?: Feature[];
  /** The cluster to join. Without one, it is a standalone. */
  cluster?: Cluster;
  /** Pass another broker's to have both accept the same tokens. */
  tokens?: StaticTokens;
}

/** A real Pulsar broker on loopback. */
export class Broker extends Daemon {
  readonly version: PulsarVersion;
  readonly dir: string;
  readonly tokens: StaticTokens;
  /** Written to `broker.conf` at each start, so a change applies with the next one. */
  readonly settings: Settings;
  /** Added to the class path at each start. */
  extraJars: string[];
  readonly #options: BrokerOptions;
  readonly #jvm: Jvm;

  /** Prepares a broker without starting it. */
  static async create(options: BrokerOptions): Promise<Broker> {
    const { dir, version = DEFAULT_VERSION, tokens = new StaticTokens(), features = [] } = options;
    await mkdir(dir, { recursive: true, mode: 0o700 });
    const settings = Object.assign(
      await defaultSettings(tokens),
      ...features.map((feature) => featureSettings(feature, dir)),
      options.cluster?.brokerSettings,
      options.settings,
    );
    const jvm = await Jvm.prepare('broker', 'broker', version, dir);
    return new Broker({ ...options, version, tokens, settings }, jvm);
  }

  private constructor(
    options: BrokerOptions & Required<Pick<BrokerOptions, 'version' | 'tokens' | 'settings'>>,
    jvm: Jvm,
  ) {
    super(`the Pulsar ${options.version} broker`, join(options.dir, 'broker.log'));
    this.version = options.version;
    this.dir = options.dir;
    this.tokens = options.tokens;
    this.settings = options.settings;
    this.extraJars = options.extraJars ?? [];
    this.#options = options;
    this.#jvm = jvm;
  }

  get serviceUrl(): string {
    return `pulsar://${LOOPBACK}:${this.settings.brokerServicePort}`;
  }

  get webUrl(): string {
    return `http://${LOOPBACK}:${this.settings.webServicePort}`;
  }

  /** The name under which it registers in its cluster. */
  get id(): string {
    return `${LOOPBACK}:${this.settings.webServicePort}`;
  }

  get settingsFile(): string {
    return join(this.dir, 'broker.conf');
  }

  protected async spawn(): Promise<ChildProcessWithoutNullStreams> {
    await writeProperties(this.settingsFile, this.settings);
    const main = this.#options.cluster
      ? ['org.apache.pulsar.PulsarBrokerStarter', '-c', this.settingsFile]
      : await this.#standalone();
    const options = { ...this.#options, extraJars: this.extraJars };
    return this.#jvm.spawn(['io.beamgate.sandbox.Tether', ...main], options);
  }

  async #standalone(): Promise<string[]> {
    const worker = this.#runsFunctions
      ? ['-fwc', await writeWorkerSettings(this.dir, await this.tokens.mint(BROKER_ROLE))]
      : ['-nfw'];
    // Pulsar puts an absolute path in a URI, where a space fails. Its functions worker, though,
    // takes the relative form for the address of a ZooKeeper.
    const metadata = this.#runsFunctions
      ? ['--metadata-dir', join(this.dir, 'metadata')]
      : ['--metadata-url', 'rocksdb:metadata'];
    return [
      'org.apache.pulsar.PulsarStandaloneStarter',
      ...['-c', this.settingsFile, '-nss', ...worker, ...metadata],
      ...['--bookkeeper-dir', join(this.dir, 'bookkeeper')],
    ];
  }

  protected async isReady(): Promise<boolean> {
    // A standalone makes its system namespace last.
    const paths = ['v2/namespaces/public/default', 'v2/namespaces/pulsar/system'];
    if (this.#options.cluster) paths.push('v2/brokers/ready');
    if (this.#runsFunctions) paths.push('v2/worker/cluster/leader/ready');
    const headers = { authorization: `Bearer ${await this.tokens.mint(BROKER_ROLE)}` };
    for (const path of paths) {
      const response = await fetch(`${this.webUrl}/admin/${path}`, {
        headers,
        signal: AbortSignal.timeout(30_000),
      });
      await response.arrayBuffer();
      if (!response.ok) return false;
    }
    await this.#jvm.rememberClasses();
    return true;
  }

  get #runsFunctions(): boolean {
    return this.#options.features?.includes('functions') ?? false;
  }
}

/** Starts a broker, and resolves once it serves. */
export async function startBroker(options: BrokerOptions): Promise<Broker> {
  const broker = await Broker.create(options);
  await broker.start();
  return broker;
}

async function defaultSettings(tokens: StaticTokens): Promise<Settings> {
  return {
    clusterName: 'standalone',
    brokerServicePort: await freePort(),
    webServicePort: await freePort(),
    bindAddress: LOOPBACK,
    ...bookieSettings(),
    managedLedgerDefaultEnsembleSize: 1,
    managedLedgerDefaultWriteQuorum: 1,
    managedLedgerDefaultAckQuorum: 1,
    loadBalancerEnabled: false,
    authenticationEnabled: true,
    authenticationProviders: TOKEN_PROVIDER,
    tokenSecretKey: tokens.secretKey,
    brokerClientAuthenticationPlugin: TOKEN_PLUGIN,
    brokerClientAuthenticationParameters: `token:${await tokens.mint(BROKER_ROLE)}`,
    authorizationEnabled: true,
    superUserRoles: BROKER_ROLE,
  };
}
