import { type IssuerRules, ownRules, sharedRules } from './issuer-rules.ts';
import { quote } from './rejection.ts';
import { SettingError, SettingValues } from './setting-values.ts';

/** Stands for the URL of the issuer that a fallback mode discovers. */
export const KUBERNETES = 'kubernetes';

const ISSUERS = 'openIDAllowedTokenIssuers';
/** The second form is for a functions worker's variables, whose names Pulsar splits at `_`. */
const RULE_STEM = /^openIDIssuer(?:_[A-Za-z0-9]+_|[A-Za-z0-9]+(?=Url$))/;
const ISSUER_URL = /^https?:\/\/[^\s/?#@]+(\/[^\s?#]*)?$/;
const FALLBACK_MODES = [
  'DISABLED',
  'KUBERNETES_DISCOVER_TRUSTED_ISSUER',
  'KUBERNETES_DISCOVER_PUBLIC_KEYS',
] as const;

/** The `openID…` settings, checked. Durations are in milliseconds. */
export interface OidcSettings {
  /** The rules of each allowed issuer, by its URL or `kubernetes`. */
  issuers: ReadonlyMap<string, IssuerRules>;
  fallbackMode: (typeof FALLBACK_MODES)[number];
  leeway: number;
  requireHttps: boolean;
  /** Empty for Node's own trust. */
  trustCertsFile: string;
  serviceAccountDir: string;
  refreshAfter: number;
  expireAfter: number;
  keyMissGap: number;
  connectTimeout: number;
  readTimeout: number;
}

/**
 * Reads the `openID…` settings among `properties`, as a broker would, and ignores the rest.
 * Values may be text, numbers, booleans or lists.
 *
 * @throws {SettingError} at the first mistake
 */
export function parseOidcSettings(
  properties: ReadonlyMap<string, unknown> | Readonly<Record<string, unknown>>,
): OidcSettings {
  const values = new SettingValues(
    properties instanceof Map ? properties : Object.entries(properties),
  );
  const requireHttps = values.flag('openIDRequireIssuersUseHttps', true);
  const fallbackMode = values.choice('openIDFallbackDiscoveryMode', FALLBACK_MODES);
  // Every allowed issuer's keys are kept, so this needs only to be well formed.
  values.integer('openIDCacheSize', 5);
  const urls = listedIssuers(values, requireHttps);
  const settings: OidcSettings = {
    issuers: rulesByIssuer(values, fallbackMode === 'DISABLED' ? urls : [...urls, KUBERNETES]),
    fallbackMode,
    leeway: values.integer('openIDAcceptedTimeLeewaySeconds', 0) * 1000,
    requireHttps,
    trustCertsFile: values.text('openIDTokenIssuerTrustCertsFilePath'),
    serviceAccountDir: values.text(
      'openIDKubernetesServiceAccountDir',
      '/var/run/secrets/kubernetes.io/serviceaccount',
    ),
    refreshAfter: values.integer('openIDCacheRefreshAfterWriteSeconds', 64_800) * 1000,
    expireAfter: values.integer('openIDCacheExpirationSeconds', 86_400) * 1000,
    keyMissGap: values.integer('openIDKeyIdCacheMissRefreshSeconds', 300) * 1000,
    connectTimeout: values.integer('openIDHttpConnectionTimeoutMillis', 10_000, 1),
    readTimeout: values.integer('openIDHttpReadTimeoutMillis', 10_000, 1),
  };
  values.refuseTheRest();
  requireIssuersAndAudiences(settings);
  return settings;
}

/** Each set of issuers that can name one another's users and groups. */
export function sharedNamespaces({ issuers }: OidcSettings): string[][] {
  const byPrefix = new Map<string, string[]>();
  for (const [url, { prefix }] of issuers) {
    byPrefix.set(prefix, [...(byPrefix.get(prefix) ?? []), url]);
  }
  return [...byPrefix.values()].filter((urls) => urls.length > 1);
}

/** Whether a name falls to an issuer: it does unless another's longer prefix begins it. */
export function owns({ issuers }: OidcSettings, rules: IssuerRules, name: string): boolean {
  return [...issuers.values()].every(
    ({ prefix }) => prefix.length <= rules.prefix.length || !name.startsWith(prefix),
  );
}

function listedIssuers(values: SettingValues, requireHttps: boolean): string[] {
  const urls = values.list(ISSUERS);
  for (const url of urls) {
    if (!ISSUER_URL.test(url)) {
      throw new SettingError(ISSUERS, `must list URLs with no query, not ${quote(url)}`);
    }
    if (requireHttps && !url.startsWith('https:')) {
      throw new SettingError(
        ISSUERS,
        `lists ${quote(url)}, which does not use HTTPS`,
        'for a test issuer, set `openIDRequireIssuersUseHttps=false`',
      );
    }
  }
  return urls;
}

function rulesByIssuer(values: SettingValues, urls: string[]): Map<string, IssuerRules> {
  const shared = sharedRules(values);
  const issuers = new Map(urls.map((url) => [url, shared]));
  for (const stem of new Set(values.names().flatMap((name) => name.match(RULE_STEM) ?? []))) {
    const name = `${stem}Url`;
    const url = values.text(name);
    if (url === '') throw new SettingError(name, 'is not set');
    if (!issuers.has(url)) {
      throw new SettingError(
        name,
        `names ${quote(url)}, which is not an allowed issuer`,
        `give a URL exactly as in \`${ISSUERS}\`, or \`${KUBERNETES}\` with a fallback mode`,
      );
    }
    if (issuers.get(url) !== shared) {
      throw new SettingError(name, `names ${quote(url)}, which already has rules`);
    }
    issuers.set(url, ownRules(values, stem, shared));
  }
  return issuers;
}

function requireIssuersAndAudiences({ issuers }: OidcSettings): void {
  if (issuers.size === 0) {
    const hint = 'in `functions_worker.yml`, the `openID` settings go under `properties`';
    throw new SettingError(ISSUERS, 'is not set', hint);
  }
  for (const [url, { audiences }] of issuers) {
    if (audiences.length === 0) {
      const problem = `is not set, and ${quote(url)} has no audiences`;
      throw new SettingError('openIDAllowedAudiences', problem);
    }
  }
}
