import { basename } from 'node:path';
import { decodeJwt } from 'jose';
import { AUTHORIZER, PULSAR_TOKEN_PROVIDER } from '../providers.ts';
import { type PulsarSettings, SettingsFileError } from '../settings.ts';

export type Kind = 'broker' | 'proxy' | 'websocket' | 'worker';

const TELLING: [Kind | 'client', RegExp][] = [
  ['broker', /^(brokerServicePort|managedLedger|authenticateOriginalAuthData|proxyRoles)/],
  ['proxy', /^(servicePort|brokerServiceURL|brokerWebServiceURL|forwardAuthorizationCredentials)/],
  ['websocket', /^webSocketNum/],
  ['client', /^(authPlugin|webServiceUrl)$/],
];
const KNOWN =
  /^(authenticat|authoriz|superUser|clusterName|openID|beamgate|worker|pulsarFunctions)/;

/** One of Pulsar's programs, as its settings describe it. */
export class Part {
  readonly kind: Kind;
  readonly settings: PulsarSettings;

  /** @throws {SettingsFileError} if the settings are of no such program */
  constructor(settings: PulsarSettings) {
    this.kind = kindOf(settings);
    this.settings = settings;
  }

  get where(): string {
    return this.settings.file;
  }

  /** A proxy leaves authorizing to the brokers, unless it has been given the agent. */
  get authorizes(): boolean {
    return this.kind !== 'proxy' || this.hasAgent;
  }

  get hasAgent(): boolean {
    const { settings } = this;
    return (
      settings.flag('authorizationEnabled') && settings.text('authorizationProvider') === AUTHORIZER
    );
  }

  authenticatesWith(provider: string): boolean {
    return this.settings.list('authenticationProviders').includes(provider);
  }

  /** The role that it calls brokers as, if its static token stands in the settings. Not verified. */
  get ownRole(): string | undefined {
    const parameters = this.settings.text('brokerClientAuthenticationParameters') ?? '';
    const [token] = /eyJ[\w-]{1,4096}\.[\w-]{1,16384}\.[\w-]*/.exec(parameters) ?? [];
    if (!token || !this.authenticatesWith(PULSAR_TOKEN_PROVIDER)) return undefined;
    try {
      const role = decodeJwt(token)[this.settings.text('tokenAuthClaim') ?? 'sub'];
      return typeof role === 'string' ? role : undefined;
    } catch {
      return undefined;
    }
  }
}

export function ofKind(parts: readonly Part[], kind: Kind): Part[] {
  return parts.filter((part) => part.kind === kind);
}

/** By the file's name where that tells, and otherwise by what it sets. */
function kindOf({ file, syntax, values }: PulsarSettings): Kind {
  if (syntax === 'live') return 'broker';
  const names = [...values.keys()];
  const told = TELLING.find(([, pattern]) => names.some((name) => pattern.test(name)))?.[0];
  if (!told && !names.some((name) => KNOWN.test(name))) {
    throw new SettingsFileError(`\`${file}\` holds none of Pulsar's settings`);
  }
  if (syntax === 'yaml') return 'worker';
  const name = basename(file).toLowerCase().replace('standalone', 'broker');
  const kind = TELLING.find(([it]) => name.startsWith(it))?.[0] ?? told ?? 'broker';
  if (kind !== 'client') return kind;
  throw new SettingsFileError(
    `\`${file}\` holds a client's settings; give it as \`--client-conf\``,
  );
}
