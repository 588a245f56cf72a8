import * as openid from 'openid-client';
import { type Dispatcher, fetch } from 'undici';
import { checkConditions, checkLifetime, groupsOf, principalOf } from '../../oidc/claims.ts';
import { createDispatcher } from '../../oidc/dispatcher.ts';
import { type IssuerRules, type OidcSettings, Rejection } from '../../oidc/index.ts';
import { Issuers } from '../../oidc/issuers.ts';
import type { JsonObject } from '../../oidc/json.ts';
import { readSigned } from '../../oidc/signed.ts';
import { issuerCertificates } from '../../oidc/trust.ts';
import type { ConsoleClient } from './identity-provider.ts';
import {
  combine,
  isAboutSamePerson,
  isForThisServer,
  isIncomplete,
  type Statements,
} from './sign-in-claims.ts';

/** What a browser keeps between leaving for the identity provider and coming back. */
export interface Attempt {
  state: string;
  nonce: string;
  verifier: string;
}

export interface Person {
  user: string;
  groups: readonly string[];
}

const DEFAULT_SCOPE = 'openid profile email';
const LEAST_LEEWAY_MS = 30_000;

/** Signs people in by authorization code with PKCE. The issuer is first asked when somebody tries. */
export class SingleSignOn {
  readonly #issuer: string;
  readonly #rules: IssuerRules;
  readonly #client: ConsoleClient;
  readonly #settings: OidcSettings;
  readonly #issuers: Issuers;
  readonly #dispatcher: Dispatcher;
  #configuration: openid.Configuration | undefined;

  constructor(settings: OidcSettings, client: ConsoleClient) {
    const [[issuer = '', rules] = []] = settings.issuers;
    if (!rules || !URL.canParse(issuer)) throw new Error("signing in needs an issuer's URL");
    this.#issuer = issuer;
    this.#rules = rules;
    this.#client = client;
    this.#settings = settings;
    this.#issuers = new Issuers({ ...settings, issuers: new Map([[issuer, rules]]) }, {}, Date.now);
    this.#dispatcher = createDispatcher({ connect: { ca: issuerCertificates(settings) } });
  }

  /** Where to send the browser, and what it must bring back. */
  async begin(callback: URL): Promise<{ url: URL; attempt: Attempt }> {
    const attempt = {
      state: openid.randomState(),
      nonce: openid.randomNonce(),
      verifier: openid.randomPKCECodeVerifier(),
    };
    const url = openid.buildAuthorizationUrl(await this.#discover(), {
      redirect_uri: callback.href,
      scope: this.#client.scope ?? DEFAULT_SCOPE,
      state: attempt.state,
      nonce: attempt.nonce,
      code_challenge: await openid.calculatePKCECodeChallenge(attempt.verifier),
      code_challenge_method: 'S256',
    });
    return { url, attempt };
  }

  /**
   * Who came back to this address, if they are the one who left. If the ID token names somebody
   * who has a server role, that is all. Otherwise the access token and userinfo supply what it lacks.
   */
  async finish(
    address: URL,
    attempt: Attempt,
    hasRole: (person: Person) => Promise<boolean>,
  ): Promise<Person> {
    const tokens = await openid.authorizationCodeGrant(await this.#discover(), address, {
      expectedState: attempt.state,
      expectedNonce: attempt.nonce,
      pkceCodeVerifier: attempt.verifier,
    });
    const idToken = await this.#claimsOf(tokens.id_token ?? '');
    const named = await unlessRejected(() => this.#personIn(idToken));
    if (named && (await hasRole(named))) return named;
    const statements = await this.#gather(idToken, tokens.access_token);
    return this.#personIn(combine(statements, this.#rules));
  }

  async close(): Promise<void> {
    await Promise.all([this.#issuers.close(), this.#dispatcher.destroy()]);
  }

  async #gather(idToken: JsonObject, bearer: string): Promise<Statements> {
    const accessToken = await this.#accessClaims(bearer, idToken);
    const configuration = await this.#discover();
    const canAsk = configuration.serverMetadata().userinfo_endpoint !== undefined;
    if (!canAsk || !isIncomplete({ ...accessToken, ...idToken }, this.#rules)) {
      return { idToken, accessToken };
    }
    const subject = String(idToken.sub);
    // The library refuses an answer about another subject.
    const userinfo = await openid.fetchUserInfo(configuration, bearer, subject).catch((cause) => {
      throw new Error(`the ID token of \`${subject}\` gives no server role, and userinfo failed`, {
        cause,
      });
    });
    return { idToken, accessToken, userinfo };
  }

  /** Often there are none to read: the token is opaque, or only its own provider can verify it. */
  async #accessClaims(token: string, idToken: JsonObject): Promise<JsonObject | undefined> {
    const claims = await unlessRejected(() => this.#claimsOf(token));
    const audiences = [...this.#rules.audiences, this.#client.id];
    const counts =
      claims && isAboutSamePerson(claims, idToken) && isForThisServer(claims, audiences);
    return counts ? claims : undefined;
  }

  async #claimsOf(token: string): Promise<JsonObject> {
    const { claims } = (await readSigned(token, this.#issuers)).jwt;
    checkLifetime(claims, Math.max(this.#settings.leeway, LEAST_LEEWAY_MS), Date.now());
    return claims;
  }

  /** Names people just as the issuer's access tokens do, though an ID token is for the client. */
  #personIn(claims: JsonObject): Person {
    const rules = {
      ...this.#rules,
      audiences: [this.#client.id],
      audienceClaim: 'aud',
      tokenType: '',
    };
    checkConditions({ header: {}, claims }, rules);
    return {
      user: principalOf(claims, rules, this.#settings),
      groups: groupsOf(claims, rules, this.#settings) ?? [],
    };
  }

  async #discover(): Promise<openid.Configuration> {
    const { id, secret } = this.#client;
    const dispatcher = this.#dispatcher;
    const send: openid.CustomFetch = (url, options) => fetch(url, { ...options, dispatcher });
    this.#configuration ??= await openid.discovery(new URL(this.#issuer), id, secret, undefined, {
      [openid.customFetch]: send,
      timeout: this.#settings.readTimeout / 1000,
      execute: this.#settings.requireHttps ? [] : [openid.allowInsecureRequests],
    });
    return this.#configuration;
  }
}

async function unlessRejected<T>(work: () => T | Promise<T>): Promise<T | undefined> {
  try {
    return await work();
  } catch (error) {
    if (error instanceof Rejection) return undefined;
    throw error;
  }
}
