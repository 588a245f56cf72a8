import { basename } from 'node:path';
import type { PeekFile } from '../agent-settings.ts';
import { AUTHORIZER } from '../providers.ts';
import { type PulsarSettings, SettingsFileError } from '../settings.ts';

export type Kind = 'broker' | 'proxy' | 'websocket' | 'worker';

const TELLING: [Kind | 'client', RegExp][] = [
  ['broker', /^(brokerServicePort|managedLedger|authenticateOriginalAuthData|proxyRoles)/],
  ['proxy', /^(servicePort|brokerServiceURL|brokerWebServiceURL|forwardAuthorizationCredentials)/],
  ['websocket', /^webSocketNum/],
  ['client', /^(authPlugin|webServiceUrl)$/],
];
const KNOWN = /^(authenticat|authoriz|superUser|openID|beamgate|worker|pulsarFunctions)/;

/** What Kubernetes manifests tell of a program, beside its settings. */
export interface Container {
  kind: Kind | 'standalone';
  /** Pulsar's release, if the image is Pulsar's own. */
  version?: string;
  /** Its environment's variables, as far as the manifests hold their values. */
  variables: ReadonlyMap<string, string>;
  /** The variables whose values the manifests do not hold. */
  hiddenVariables: readonly string[];
  /** The Secrets and ConfigMaps that it takes variables from, and that the manifests do not hold. */
  hiddenSources: readonly string[];
}

/** One of Pulsar's programs, as its settings describe it. */
export class Part {
  readonly kind: Kind;
  readonly isStandalone: boolean;
  readonly settings: PulsarSettings;
  readonly container: Container | undefined;
  /** Reads the files that its settings name. */
  readonly peek: PeekFile;

  /** @throws {SettingsFileError} if the settings are of no such program */
  constructor(settings: PulsarSettings, origin: { container?: Container; peek?: PeekFile } = {}) {
    const kind = origin.container?.kind ?? kindOf(settings);
    this.kind = kind === 'standalone' ? 'broker' : kind;
    this.isStandalone = kind === 'standalone';
    this.settings = settings;
    this.container = origin.container;
    this.peek = origin.peek ?? (() => undefined);
  }

  get where(): string {
    return this.settings.file;
  }

  /** A proxy leaves authorizing to the brokers, unless it has been given the agent. */
  get authorizes(): boolean {
    return this.kind !== 'proxy' || this.hasAgent;
  }

  get namesAgent(): boolean {
    return this.settings.text('authorizationProvider') === AUTHORIZER;
  }

  get hasAgent(): boolean {
    return this.namesAgent && this.settings.flag('authorizationEnabled');
  }

  /** A standalone starts its worker unless its command line says not to. */
  get runsWorker(): boolean {
    return this.isStandalone || this.settings.flag('functionsWorkerEnabled');
  }

  /** Its authentication providers. */
  get providers(): string[] {
    return this.settings.list('authenticationProviders');
  }

  authenticatesWith(provider: string): boolean {
    return this.providers.includes(provider);
  }

  /** The claim in which Pulsar's own providers look for a token's role, if one is set. */
  get roleClaim(): string | undefined {
    const { values, pluginProperties, syntax } = this.settings;
    const from = syntax === 'live' ? values : pluginProperties;
    const prefix = from.get('tokenSettingPrefix') ?? '';
    return from.get(`${prefix}tokenAuthClaim`)?.trim() || undefined;
  }
}

export function ofKind(parts: readonly Part[], kind: Kind): Part[] {
  return parts.filter((part) => part.kind === kind);
}

/** By the file's name where that tells, and otherwise by what it sets. */
function kindOf({ file, syntax, values }: PulsarSettings): Container['kind'] {
  if (syntax === 'live') return 'broker';
  const names = [...values.keys()];
  const told = TELLING.find(([, pattern]) => names.some((name) => pattern.test(name)))?.[0];
  const isKnown = told || names.some((name) => KNOWN.test(name));
  if (syntax === 'yaml') {
    if (isKnown) return 'worker';
    throw new SettingsFileError(
      `\`${file}\` holds none of Pulsar's settings; in place of a chart's values, give the output of \`helm template\``,
    );
  }
  if (!isKnown && !values.has('clusterName')) {
    throw new SettingsFileError(`\`${file}\` holds none of Pulsar's settings`);
  }
  const name = basename(file).toLowerCase();
  if (name.startsWith('standalone')) return 'standalone';
  const kind = TELLING.find(([it]) => name.startsWith(it))?.[0] ?? told ?? 'broker';
  if (kind === 'broker' && name.includes('standalone')) return 'standalone';
  if (kind !== 'client') return kind;
  throw new SettingsFileError(
    `\`${file}\` holds a client's settings; give it as \`--client-conf\``,
  );
}
