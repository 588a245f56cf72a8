/** `beamgate/client`: a typed client of the server's API, for Node and for browsers. */

import { serviceClient } from './service.ts';
import { type ClientOptions, path, Transport } from './transport.ts';
import type * as T from './types.ts';

export { type AgentPlaces, brokerSettings } from './broker-settings.ts';
export { rolloutProblems } from './rollout.ts';
export type { ServiceClient } from './service.ts';
export { ApiError, type ClientOptions } from './transport.ts';
export type * from './types.ts';

export type Client = ReturnType<typeof createClient>;

/**
 * @example
 * const pulsar = createClient({ url, token }).service();
 * await pulsar.apply({ source: 'sales', set: { policies } });
 * await pulsar.rollout();
 */
export function createClient(options: ClientOptions) {
  const http = new Transport(options);
  return {
    service: (name = 'pulsar') => serviceClient(http.under(path`/services/${name}`)),
    services: {
      list: () => http.json<T.Service[]>('GET', '/services'),
      create: (body: T.NewService) => http.json<T.Service>('POST', '/services', { body }),
    },
    apiTokens: {
      list: () => http.json<T.ApiToken[]>('GET', '/api-tokens'),
      create: (body: T.NewApiToken) => http.json<T.IssuedApiToken>('POST', '/api-tokens', { body }),
      revoke: (idOrName: string) => http.json<T.ApiToken>('DELETE', path`/api-tokens/${idOrName}`),
    },
    members: {
      list: () => http.json<T.Member[]>('GET', '/members'),
      set: (name: string, body: T.Standing) =>
        http.json<T.Member>('PUT', path`/members/${name}`, { body }),
      remove: (name: string) => http.json<void>('DELETE', path`/members/${name}`),
    },
    session: {
      get: () => http.json<T.Session>('GET', '/session'),
      /** Has the browser keep a session that lasts no longer than this API token. */
      open: (token: string) => http.json<T.Session>('POST', '/session', { body: { token } }),
      close: () => http.json<void>('DELETE', '/session'),
      /** Where to send the browser for single sign-on. It comes back to the path `returnTo`. */
      signInUrl: (returnTo = '/') => http.urlOf('/session/oidc', { returnTo }),
    },
    keys: {
      get: () => http.json<T.KeyStatus>('GET', '/keys'),
      rotate: () => http.json<T.KeyStatus>('POST', '/keys/rotate'),
    },
    /** A backup of the running server, as a gzipped stream. */
    backup: (query: { events?: boolean } = {}) => http.send('GET', '/backup', { query }),
    /** The record of administrative changes, newest first. */
    journal: (query: T.JournalQuery = {}) =>
      http.json<T.JournalEntry[]>('GET', '/journal', { query }),
  };
}
