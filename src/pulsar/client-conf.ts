import { fileURLToPath } from 'node:url';
import * as z from 'zod';
import { type PulsarSettings, SettingsFileError } from './settings.ts';

/** Gives the text of a file that a setting names. */
export type ReadFile = (path: string) => string;

const READ = ['webServiceUrl', 'authPlugin', 'tlsTrustCertsFilePath'];

const fields = z.record(z.string(), z.unknown());

/**
 * The connection that Pulsar's own tools would make from a `client.conf`, not yet checked.
 *
 * @param withCredentials false if they are given some other way, so that none need be readable
 * @throws {SettingsFileError}
 */
export function connectionOf(settings: PulsarSettings, read: ReadFile, withCredentials: boolean) {
  const stray = READ.find((name) => settings.hasStrayText(name));
  if (stray) {
    throw new SettingsFileError(
      `${settings.file}: Pulsar takes the quotes or the comment in \`${stray}\` as part of the value`,
    );
  }
  const trusted = settings.text('tlsTrustCertsFilePath');
  // Pulsar's tools check a host's name only if told to; we skip it only if told to, and if safe.
  const skipsHostname = trusted && !settings.flag('tlsEnableHostnameVerification', true);
  return {
    // Of several hosts, any one will do.
    url: (settings.text('webServiceUrl') ?? settings.text('serviceUrl'))?.split(',')[0]?.trim(),
    credentials: withCredentials ? credentialsOf(settings, read) : undefined,
    trustedCertificates: trusted && read(trusted),
    verifyHostname: skipsHostname ? false : undefined,
  };
}

/** The credentials in the key file of Pulsar's OAuth2 plugin, with the parameters that go with it. */
export function oauth2Credentials(keyFile: string, parameters: Record<string, unknown>) {
  const key = parseJson(keyFile, 'the OAuth2 key file');
  return {
    method: 'oauth2',
    issuerUrl: parameters.issuerUrl || key.issuer_url,
    clientId: key.client_id,
    clientSecret: key.client_secret,
    audience: parameters.audience || undefined,
    scope: parameters.scope || undefined,
  };
}

function credentialsOf(settings: PulsarSettings, read: ReadFile) {
  const plugin = settings.text('authPlugin');
  const written = settings.text('authParams') ?? '';
  const what = `${settings.file}: \`authParams\``;
  const required = (name: string) => {
    const value = (written.startsWith('{') ? parseJson(written, what) : parsePairs(written))[name];
    if (typeof value === 'string' && value.trim()) return value.trim();
    throw new SettingsFileError(`${what} has no \`${name}\``);
  };

  switch (plugin?.split('.').at(-1)) {
    case undefined:
      return undefined;
    case 'AuthenticationToken': {
      if (written.startsWith('file:')) return { method: 'token', token: load(written, read) };
      const token = written.startsWith('{') ? required('token') : written.replace(/^token:/, '');
      return { method: 'token', token };
    }
    case 'AuthenticationTls': {
      const [certificate, key] = ['tlsCertFile', 'tlsKeyFile'].map((it) =>
        load(required(it), read),
      );
      return { method: 'tls', certificate, key };
    }
    case 'AuthenticationOAuth2': {
      const key = required('privateKey');
      // Taken for a path, a pasted key would be quoted in the error.
      if (key.startsWith('{'))
        throw new SettingsFileError(`${what}: \`privateKey\` must be a path or a URL`);
      return oauth2Credentials(load(key, read), parseJson(written, what));
    }
    default:
      throw new SettingsFileError(
        `${settings.file}: \`authPlugin\` is not Pulsar's plugin for tokens, PEM certificates or OAuth2`,
      );
  }
}

/** What a path, a `file:` URL or a `data:` URL holds. */
function load(location: string, read: ReadFile): string {
  const [, isBase64, data] = /^data:[^,]*?(;base64)?,(.*)$/s.exec(location) ?? [];
  if (data !== undefined) return isBase64 ? Buffer.from(data, 'base64').toString() : data;
  const isUrl = location.startsWith('file:///');
  return read(isUrl ? fileURLToPath(location) : location.replace(/^file:(\/\/)?/, ''));
}

/** Reads `name:value,name:value`. */
function parsePairs(text: string): Record<string, unknown> {
  const pairs = text.split(',').map((pair) => pair.split(/:(.*)/s, 2).map((it) => it.trim()));
  return Object.fromEntries(pairs);
}

/** The parser's own error is dropped, since it quotes the text. */
function parseJson(text: string, what: string): Record<string, unknown> {
  try {
    return fields.parse(JSON.parse(text));
  } catch {
    throw new SettingsFileError(`${what} is not a JSON object`);
  }
}
