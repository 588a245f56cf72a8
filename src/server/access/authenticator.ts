import type { FastifyInstance, FastifyRequest } from 'fastify';
import { Refusal } from '../../changes/index.ts';
import { Rejection, type Verifier } from '../../oidc/index.ts';
import type { AgentPass } from '../../store/agent-tokens.ts';
import { API_TOKEN_PREFIX, type ApiTokenRow } from '../../store/api-tokens.ts';
import type { Identity } from '../../store/sessions.ts';
import type { Store } from '../../store/store.ts';
import { type Caller, callerAmong, mayAsk } from './caller.ts';
import { Cookie, refuseCrossSite } from './cookies.ts';
import { apiVerifier, type OidcOptions } from './identity-provider.ts';

export interface AccessOptions {
  oidc?: OidcOptions;
  /** The address at which browsers reach the server, if that is not what their requests show. */
  publicUrl?: string;
}

const INSPECT = "`beamgate token inspect`, given the server's OIDC settings, says what to change";
const FAILURES_ALLOWED = { max: 10, timeWindow: 60_000 };

function bearerOf(request: FastifyRequest): string | undefined {
  return /^Bearer +(\S+)$/i.exec(request.headers.authorization ?? '')?.[1];
}

export async function admitAgent(store: Store, request: FastifyRequest): Promise<AgentPass> {
  const pass = await store.agentTokens.findUsable(bearerOf(request) ?? '');
  if (!pass) throw new Refusal('unauthenticated', 'the agent token is unknown or revoked');
  return pass;
}

export function callerWith({ name, role, tenants, service }: ApiTokenRow): Caller {
  return { name: `token:${name}`, role, assignments: [{ role, tenants, service }] };
}

/** Finds out who is calling: by an API token, an OIDC access token or a session's cookie. */
export class Authenticator {
  readonly cookie: Cookie;
  readonly #store: Store;
  readonly #verifier: Verifier | undefined;
  readonly #failures: ReturnType<FastifyInstance['createRateLimit']>;

  constructor(app: FastifyInstance, store: Store, { oidc, publicUrl }: AccessOptions) {
    this.cookie = new Cookie('beamgate-session', 'strict', publicUrl);
    this.#store = store;
    this.#verifier = oidc && apiVerifier(oidc);
    this.#failures = app.createRateLimit(FAILURES_ALLOWED);
    app.addHook('onClose', async () => this.#verifier?.close());
  }

  async admit(request: FastifyRequest): Promise<Caller> {
    const token = bearerOf(request);
    if (token === undefined) {
      const caller = await this.inSession(request);
      if (caller) return caller;
      throw new Refusal('unauthenticated', 'this takes a token or a session');
    }
    if (this.#verifier && !token.startsWith(API_TOKEN_PREFIX)) {
      return this.#admitByOidc(request, this.#verifier, token);
    }
    return callerWith(await this.apiToken(request, token));
  }

  async apiToken(request: FastifyRequest, token: string): Promise<ApiTokenRow> {
    const row = await this.#store.apiTokens.findUsable({ token });
    if (!row) throw await this.failure(request, 'the token is unknown, revoked or expired');
    return row;
  }

  async inSession(request: FastifyRequest): Promise<Caller | undefined> {
    const identity = await this.signedIn(request);
    return identity && this.callerFor(identity);
  }

  /** Who opened the request's session, whether or not they still have a server role. */
  async signedIn(request: FastifyRequest): Promise<Identity | undefined> {
    const secret = this.cookie.read(request);
    if (!secret) return undefined;
    refuseCrossSite(request);
    return this.#store.sessions.find(secret);
  }

  /** What an identity may do now, if anything. */
  async callerFor(identity: Identity): Promise<Caller | undefined> {
    if ('tokenId' in identity) {
      const row = await this.#store.apiTokens.findUsable({ id: identity.tokenId });
      return row && callerWith(row);
    }
    const member = callerAmong(await this.#store.members.list(), identity);
    if (member) return member;
    const { user, groups } = identity;
    const requester: Caller = { name: `user:${user}`, role: 'requester', assignments: [], groups };
    const rules = [...(await this.#store.requests.rules()).values()];
    return rules.some((it) => mayAsk(requester, it)) ? requester : undefined;
  }

  /** Counts a failed sign-in against its address, and gives the refusal to answer it with. */
  async failure(request: FastifyRequest, cause: string, hint?: string): Promise<Refusal> {
    const limited = await this.#limit(request, true);
    if (!limited) request.log.warn({ address: request.ip, cause }, 'sign-in failed');
    return limited ?? new Refusal('unauthenticated', cause, { hint });
  }

  /**
   * Holds up an address that has failed too often. Only the sign-in forms ask: valid bearer tokens
   * always pass, so that nobody who shares an address can keep an administrator from revoking them.
   */
  async refuseIfLimited(request: FastifyRequest): Promise<void> {
    const limited = await this.#limit(request, false);
    if (limited) throw limited;
  }

  async isLimited(request: FastifyRequest): Promise<boolean> {
    return (await this.#limit(request, false)) !== undefined;
  }

  async #limit(request: FastifyRequest, increment: boolean): Promise<Refusal | undefined> {
    const count = await this.#failures(request, { increment });
    if (count.isAllowed || !count.isExceeded) return undefined;
    return new Refusal('rate-limited', 'too many failed sign-ins from this address', {
      hint: `try again in ${count.ttlInSeconds} seconds`,
    });
  }

  async #admitByOidc(request: FastifyRequest, verifier: Verifier, token: string): Promise<Caller> {
    const { principal, groups } = await verifier.verify(token).catch(async (error) => {
      if (!(error instanceof Rejection)) throw error;
      const cause = `the token was rejected (${error.code}): ${error.message}`;
      throw await this.failure(request, cause, INSPECT);
    });
    const caller = await this.callerFor({ user: principal, groups: groups ?? [] });
    if (caller) return caller;
    throw new Refusal('forbidden', `\`${principal}\` has no server role`, {
      hint: `an administrator can give one with \`beamgate member set\`, or let it ask for access with \`beamgate request enable\`; its token groups are ${JSON.stringify(groups)}`,
    });
  }
}
