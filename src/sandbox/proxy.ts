import type { ChildProcessWithoutNullStreams } from 'node:child_process';
import { mkdir } from 'node:fs/promises';
import { join } from 'node:path';
import type { Broker } from './broker.ts';
import { Daemon } from './child.ts';
import { Jvm, type JvmOptions } from './jvm.ts';
import { freePort, LOOPBACK } from './ports.ts';
import { type Settings, writeProperties } from './properties.ts';
import { TOKEN_PLUGIN, TOKEN_PROVIDER } from './tokens.ts';
import { PROXY_VERSION } from './versions.ts';

export interface ProxyOptions extends JvmOptions {
  broker: Broker;
  /** Its own role, by default `proxy`. The broker must list it in `proxyRoles`. */
  role?: string;
  /**
   * Passes clients' credentials on to the broker, which checks them if it has
   * `authenticateOriginalAuthData`. On by default.
   */
  forwardCredentials?: boolean;
  /** Lines of `proxy.conf`, over the defaults. */
  settings?: Settings;
  extraJars?: string[];
}

/** Pulsar's own proxy, on loopback in front of a sandbox broker. */
export class PulsarProxy extends Daemon {
  readonly settings: Settings;
  readonly #dir: string;
  readonly #jvm: Jvm;
  readonly #options: ProxyOptions;

  constructor(dir: string, jvm: Jvm, settings: Settings, options: ProxyOptions) {
    super('the Pulsar proxy', join(dir, 'proxy.log'));
    this.settings = settings;
    this.#dir = dir;
    this.#jvm = jvm;
    this.#options = options;
  }

  get serviceUrl(): string {
    return `pulsar://${LOOPBACK}:${this.settings.servicePort}`;
  }

  get webUrl(): string {
    return `http://${LOOPBACK}:${this.settings.webServicePort}`;
  }

  get settingsFile(): string {
    return join(this.#dir, 'proxy.conf');
  }

  protected async spawn(): Promise<ChildProcessWithoutNullStreams> {
    const file = this.settingsFile;
    await writeProperties(file, this.settings);
    const main = 'org.apache.pulsar.proxy.server.ProxyServiceStarter';
    return this.#jvm.spawn(['io.beamgate.sandbox.Tether', main, '-c', file], this.#options);
  }

  protected async isReady(): Promise<boolean> {
    // Its web server starts last, so any answer will do.
    await (await fetch(`${this.webUrl}/status.html`)).arrayBuffer();
    await this.#jvm.rememberClasses();
    return true;
  }
}

/** Starts a proxy, with its files in the broker's folder, and resolves once it serves. */
export async function startProxy(options: ProxyOptions): Promise<PulsarProxy> {
  const { broker, role = 'proxy', forwardCredentials = true } = options;
  const servicePort = await freePort();
  const dir = join(broker.dir, `proxy-${servicePort}`);
  await mkdir(dir, { recursive: true });
  const settings = {
    clusterName: broker.settings.clusterName,
    servicePort,
    webServicePort: await freePort(),
    bindAddress: LOOPBACK,
    advertisedAddress: LOOPBACK,
    brokerServiceURL: broker.serviceUrl,
    brokerWebServiceURL: broker.webUrl,
    brokerProxyAllowedTargetPorts: broker.settings.brokerServicePort,
    authenticationEnabled: true,
    authenticationProviders: TOKEN_PROVIDER,
    tokenSecretKey: broker.tokens.secretKey,
    brokerClientAuthenticationPlugin: TOKEN_PLUGIN,
    brokerClientAuthenticationParameters: `token:${await broker.tokens.mint(role)}`,
    forwardAuthorizationCredentials: forwardCredentials,
    ...options.settings,
  };
  const jvm = await Jvm.prepare('proxy', 'proxy', PROXY_VERSION, dir);
  const proxy = new PulsarProxy(dir, jvm, settings, options);
  await proxy.start();
  return proxy;
}
