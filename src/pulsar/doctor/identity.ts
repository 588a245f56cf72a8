// Whether the brokers learn what the policies ask about a client.

import { parseOidcSettings, SettingError, sharedNamespaces } from '../../oidc/index.ts';
import type { Policy, ServiceState } from '../../policy/index.ts';
import { FORWARD_CREDENTIALS } from '../gaps.ts';
import { OIDC_PROVIDER, PULSAR_OIDC_PROVIDER } from '../providers.ts';
import { type Installation, listed, type Trap } from './model.ts';
import { ofKind, type Part } from './part.ts';
import { hasProxy, unforwarded } from './proxies.ts';

const USUAL_REFRESH_CHECK_SECONDS = 60;

export function* tokenGroups(installation: Installation): Generator<Trap> {
  const { parts, agents = [], state } = installation;
  const policies = state ? namesOf(state.policies.filter(asksTokenGroups(state))) : [];
  const brokers = ofKind(parts, 'broker');
  // With no policies to look at, Beamgate's provider is the sign that groups matter.
  const matter = state
    ? policies.length > 0
    : brokers.some((it) => it.authenticatesWith(OIDC_PROVIDER));
  if (!matter) return;
  const asked = state ? `, which ${listed(policies)} ask about` : '';

  for (const { where, setting } of unforwarded(installation)) {
    yield {
      id: 'credentials-not-forwarded',
      where,
      problem: `\`${setting}\` is off, so behind the proxy no client has known token groups${asked}`,
      fix: FORWARD_CREDENTIALS,
    };
  }
  const blind = [
    ...brokers.filter((it) => !it.authenticatesWith(OIDC_PROVIDER)).map((it) => it.where),
    ...agents.filter((it) => !it.verifiesTokens).map((it) => `agent ${it.instance}`),
  ];
  for (const where of state ? blind : []) {
    yield {
      id: 'token-groups-unverified',
      where,
      problem: `Beamgate verifies no token here, so no client has token groups${asked}`,
      fix: `add \`${OIDC_PROVIDER}\` to \`authenticationProviders\``,
    };
  }
}

export function* addresses(installation: Installation): Generator<Trap> {
  const asking = installation.state?.policies.filter((it) => it.addresses ?? it.except?.addresses);
  const policies = namesOf(asking ?? []);
  if (policies.length === 0 || !hasProxy(installation)) return;
  yield {
    id: 'addresses-behind-proxy',
    where: 'the policies',
    problem: `${listed(policies)} ask about addresses, which a proxy does not pass on: for its clients no such allow policy applies, and every such deny policy does`,
    fix: 'have those clients connect to the brokers, or limit addresses at the proxy',
  };
}

export function* oidcSettings({ parts }: Installation): Generator<Trap> {
  for (const part of parts.filter((it) => it.settings.syntax !== 'live')) {
    if (part.authenticatesWith(OIDC_PROVIDER)) yield* mistakesIn(part, parts);
    else if (part.authenticatesWith(PULSAR_OIDC_PROVIDER)) yield* leeway(part, parts);
    else if (pluginSetting(part, 'openIDAllowedTokenIssuers')) {
      yield {
        id: 'oidc-settings',
        where: part.where,
        problem: 'issuers are listed, but no provider that reads them is',
        fix: `add \`${OIDC_PROVIDER}\` to \`authenticationProviders\``,
      };
    }
  }
}

function* mistakesIn(part: Part, parts: readonly Part[]): Generator<Trap> {
  const { where } = part;
  try {
    const settings = parseOidcSettings(part.settings.pluginProperties);
    for (const issuers of sharedNamespaces(settings)) {
      yield {
        id: 'oidc-shared-names',
        where,
        problem: `${listed(issuers)} can name one another's users, groups and superusers`,
        fix: 'give each its own `openIDIssuer_<name>_Prefix`',
      };
    }
    if (!settings.requireHttps) {
      yield {
        id: 'oidc-plain-http',
        where,
        problem:
          "issuers' keys may come over plain HTTP, so whoever can change them can forge tokens",
        fix: 'remove `openIDRequireIssuersUseHttps=false`',
      };
    }
    yield* leeway(part, parts);
  } catch (error) {
    if (!(error instanceof SettingError)) throw error;
    const problem = `${error.message}, which stops start-up`;
    yield {
      id: 'oidc-settings',
      where,
      problem,
      fix: error.hint ?? `correct \`${error.setting}\``,
    };
  }
}

function* leeway(part: Part, parts: readonly Part[]): Generator<Trap> {
  if (part.kind !== 'broker') return;
  const { where } = part;
  const seconds = Number(pluginSetting(part, 'openIDAcceptedTimeLeewaySeconds') ?? 0);
  const checks = ofKind(parts, 'proxy').map(({ settings }) =>
    Number(settings.text('authenticationRefreshCheckSeconds') ?? USUAL_REFRESH_CHECK_SECONDS),
  );
  if (checks.length === 0 && part.settings.text('proxyRoles'))
    checks.push(USUAL_REFRESH_CHECK_SECONDS);
  const needed = 2 * Math.max(0, ...checks);
  if (seconds < needed) {
    yield {
      id: 'proxy-leeway',
      where,
      problem: `${seconds} s of leeway is less than twice the proxy's refresh check, so it may pass on tokens that the broker takes for expired`,
      fix: `set \`openIDAcceptedTimeLeewaySeconds=${needed}\`, or lower the proxy's \`authenticationRefreshCheckSeconds\``,
    };
  } else if (seconds === 0) {
    yield {
      id: 'no-leeway',
      where,
      problem: 'with no leeway, a client may have to reconnect each time that its token expires',
      fix: 'set `openIDAcceptedTimeLeewaySeconds=5`',
    };
  }
}

function pluginSetting({ settings: { pluginProperties } }: Part, name: string): string | undefined {
  return [name, `PULSAR_PREFIX_${name}`]
    .map((it) => pluginProperties.get(it)?.trim())
    .find(Boolean);
}

function asksTokenGroups({ roles }: ServiceState): (policy: Policy) => boolean {
  const isTokenGroup = (subject: string) => subject.startsWith('token-group:');
  const holding = Object.keys(roles).filter((role) => roles[role]?.some(isTokenGroup));
  const through = new Set(holding.map((role) => `role:${role}`));
  return ({ subjects, except }) =>
    subjects.concat(except?.subjects ?? []).some((it) => isTokenGroup(it) || through.has(it));
}

function namesOf(policies: readonly Policy[]): string[] {
  return policies.filter((policy) => policy.enabled !== false).map((policy) => policy.name);
}
