import { randomBytes, randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { createServer, type RequestListener } from 'node:http';
import { exportJWK, generateKeyPair, type JWK } from 'jose';
import { SandboxError } from './error.ts';
import { configuration, type Directory, type Identity } from './issuer-configuration.ts';
import { SIGN_IN_PATH, signIn } from './issuer-sign-in.ts';
import { freePort, LOOPBACK } from './ports.ts';
import type { Settings } from './properties.ts';

export const OIDC_PROVIDER = 'io.beamgate.pulsar.BeamgateOidcProvider';

export interface IssuerOptions {
  /** Programs, by client id, that sign in with client credentials. */
  clients?: Record<string, Identity>;
  /** People, by subject, whom the sign-in page offers. It asks for no password. */
  people?: Record<string, Identity>;
  /** Where {@link Issuer.webApp} may be sent back to. */
  redirectUris?: string[];
  /** The audience of a token for which none is asked; `pulsar` by default. */
  audience?: string;
}

/**
 * A real OpenID provider on loopback, over plain HTTP. Its clients, people and redirect URIs may
 * be changed while it runs, and apply to the next token.
 */
export class Issuer implements Directory {
  readonly url: string;
  readonly audience: string;
  readonly clients: Map<string, Identity>;
  readonly people: Map<string, Identity>;
  readonly redirectUris: string[];
  /** The client for the authorization-code flow, which must use PKCE. */
  readonly webApp = { clientId: 'console', clientSecret: newSecret() };
  readonly #secrets = new Map<string, string>();
  readonly #server = createServer((request, response) => this.#handle?.(request, response));
  #handle: RequestListener | undefined;
  #keys: JWK[] = [];

  constructor(port: number, options: IssuerOptions) {
    this.url = `http://${LOOPBACK}:${port}`;
    this.audience = options.audience ?? 'pulsar';
    this.clients = new Map(Object.entries(options.clients ?? {}));
    this.people = new Map(Object.entries(options.people ?? {}));
    this.redirectUris = [...(options.redirectUris ?? [])];
  }

  /** The lines with which a broker or proxy that runs {@link OIDC_PROVIDER} accepts its tokens. */
  get brokerSettings(): Settings {
    return {
      openIDAllowedTokenIssuers: this.url,
      openIDAllowedAudiences: this.audience,
      openIDRequireIssuersUseHttps: false,
      // With none, a client that is challenged at expiry may answer with the same token.
      openIDAcceptedTimeLeewaySeconds: 2,
    };
  }

  secretOf(clientId: string): string {
    const secret = this.#secrets.get(clientId) ?? newSecret();
    this.#secrets.set(clientId, secret);
    return secret;
  }

  /** What Pulsar's OAuth2 plugin needs. */
  credentials(clientId: string, audience = this.audience) {
    return { issuerUrl: this.url, audience, clientId, clientSecret: this.secretOf(clientId) };
  }

  /** An access token, by the client-credentials grant. */
  async token(clientId: string, audience = this.audience): Promise<string> {
    const response = await fetch(`${this.url}/token`, {
      method: 'POST',
      body: new URLSearchParams({
        grant_type: 'client_credentials',
        client_id: clientId,
        client_secret: this.secretOf(clientId),
        audience,
      }),
    });
    const answer = (await response.json()) as { access_token?: string; error?: string };
    if (answer.access_token) return answer.access_token;
    throw new SandboxError(`the issuer gave \`${clientId}\` no token: ${answer.error}`);
  }

  /** Signs with a new key from now on. Earlier keys stay published, unless withdrawn. */
  async rotateKey({ withdraw = false } = {}): Promise<void> {
    const { privateKey } = await generateKeyPair('RS256', { extractable: true });
    const key = { ...(await exportJWK(privateKey)), kid: randomUUID(), alg: 'RS256', use: 'sig' };
    this.#keys = withdraw ? [key] : [key, ...this.#keys];
    // Loaded late, since every command's help loads this file.
    const { Provider } = await import('oidc-provider');
    // A provider's keys are fixed, so another takes over.
    const provider = new Provider(this.url, configuration(this, this.#keys));
    const standard = provider.callback();
    this.#handle = (request, response) =>
      request.url?.startsWith(SIGN_IN_PATH)
        ? signIn(provider, this.people, request, response)
        : standard(request, response);
  }

  /** Listens, also again after {@link stop}, with the same URL and keys. */
  async start(): Promise<void> {
    if (this.#keys.length === 0) await this.rotateKey();
    await once(this.#server.listen(Number(new URL(this.url).port), LOOPBACK), 'listening');
  }

  async stop(): Promise<void> {
    const closed = new Promise((resolve) => this.#server.close(resolve));
    this.#server.closeAllConnections();
    await closed;
  }
}

export async function startIssuer(options: IssuerOptions = {}): Promise<Issuer> {
  const issuer = new Issuer(await freePort(), options);
  await issuer.start();
  return issuer;
}

function newSecret(): string {
  return randomBytes(24).toString('base64url');
}
