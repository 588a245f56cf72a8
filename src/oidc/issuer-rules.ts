import { quote } from './rejection.ts';
import { SettingError, type SettingValues } from './setting-values.ts';

/** What one issuer's tokens must say, and how they name users and groups. */
export interface IssuerRules {
  /** How the names of its own settings begin, such as `openIDIssuer_entra_`, if it has any. */
  stem?: string;
  audiences: readonly string[];
  audienceClaim: string;
  roleClaim: string;
  /** Whether an address that the token calls unverified may name its user. */
  allowUnverifiedEmail: boolean;
  groupsClaim: string;
  /** For each claim, the values of which it must hold one. */
  requiredClaims: ReadonlyMap<string, readonly string[]>;
  /** The header's `typ`, or empty for any. */
  tokenType: string;
  /** What goes before each user and group. */
  prefix: string;
}

/** The rules of an issuer that has none of its own. */
export function sharedRules(values: SettingValues): IssuerRules {
  return {
    audiences: values.list('openIDAllowedAudiences'),
    audienceClaim: 'aud',
    roleClaim: values.text('openIDRoleClaim', 'sub'),
    allowUnverifiedEmail: values.flag('openIDAllowUnverifiedEmail', false),
    groupsClaim: values.text('openIDGroupsClaim', 'groups'),
    requiredClaims: new Map(),
    tokenType: '',
    prefix: '',
  };
}

/** The shared rules, overridden by the settings whose names begin with `stem`. */
export function ownRules(values: SettingValues, stem: string, shared: IssuerRules): IssuerRules {
  const audiences = values.list(`${stem}Audiences`);
  return {
    stem,
    audiences: audiences.length > 0 ? audiences : shared.audiences,
    audienceClaim: values.text(`${stem}AudienceClaim`, shared.audienceClaim),
    roleClaim: values.text(`${stem}RoleClaim`, shared.roleClaim),
    allowUnverifiedEmail: values.flag(`${stem}AllowUnverifiedEmail`, shared.allowUnverifiedEmail),
    groupsClaim: values.text(`${stem}GroupsClaim`, shared.groupsClaim),
    requiredClaims: requiredClaims(values, `${stem}RequiredClaims`),
    tokenType: values.text(`${stem}TokenType`),
    prefix: values.text(`${stem}Prefix`),
  };
}

function requiredClaims(values: SettingValues, name: string): Map<string, string[]> {
  const required = new Map<string, string[]>();
  for (const pair of values.list(name)) {
    const [claim, value] = pair.split(/=(.*)/s, 2).map((part) => part.trim());
    if (!claim || !value) {
      throw new SettingError(name, `must list \`claim=value\` pairs, not ${quote(pair)}`);
    }
    required.set(claim, [...(required.get(claim) ?? []), value]);
  }
  return required;
}
