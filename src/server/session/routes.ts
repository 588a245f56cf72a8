import type { FastifyReply, FastifyRequest } from 'fastify';
import { AuthorizationResponseError } from 'openid-client';
import type { Session, SignInError } from '../../api/index.ts';
import { localPath } from '../../api/session.ts';
import { describeAssignment, Refusal } from '../../changes/index.ts';
import { HOUR, MINUTE } from '../../store/audit/schema.ts';
import type { Identity } from '../../store/sessions.ts';
import type { Store } from '../../store/store.ts';
import { type Authenticator, callerWith } from '../access/authenticator.ts';
import { type Caller, summarize } from '../access/caller.ts';
import { Cookie, refuseCrossSite } from '../access/cookies.ts';
import type { Person, SingleSignOn } from '../access/single-sign-on.ts';
import type { Handlers } from '../handlers.ts';

const SESSION_MS = 8 * HOUR;
const ATTEMPT_MS = 10 * MINUTE;

export function sessionHandlers(
  authenticator: Authenticator,
  provider: SingleSignOn | undefined,
  publicUrl: string | undefined,
) {
  // Lax, since it must come along when the identity provider sends the browser back.
  const pending = new Cookie('beamgate-sign-in', 'lax', publicUrl);
  // The name of somebody who came back without a role. In the address, any link could forge it.
  const turnedBack = new Cookie('beamgate-no-role', 'lax', publicUrl);
  const originOf = (request: FastifyRequest) =>
    publicUrl ?? `${request.protocol}://${request.host}`;

  const hasRole = async (person: Person) =>
    ((await authenticator.callerFor(person))?.role ?? 'requester') !== 'requester';

  const sessionOf = (caller: Caller | undefined): Session => ({
    caller: caller ? { name: caller.name, ...summarize(caller) } : null,
    singleSignOn: provider !== undefined,
  });

  async function open(
    store: Store,
    reply: FastifyReply,
    identity: Identity,
    caller: Caller,
    token?: string,
  ) {
    const roles = new Set(caller.assignments.map(describeAssignment));
    const by = {
      actor: caller.name,
      detail: `as ${[...roles].join(' and ') || caller.role} from ${reply.request.ip}`,
    };
    const secret = await store.sessions.open(identity, Date.now() + SESSION_MS, by, token);
    authenticator.cookie.set(reply, secret, SESSION_MS);
    if (turnedBack.read(reply.request)) turnedBack.clear(reply);
  }

  return {
    async getSession({ request }) {
      if (request.headers.authorization !== undefined) {
        return sessionOf(await authenticator.admit(request));
      }
      const identity = await authenticator.signedIn(request);
      const caller = identity && (await authenticator.callerFor(identity));
      if (caller) return sessionOf(caller);
      const inSession = identity && 'user' in identity ? `user:${identity.user}` : undefined;
      return { ...sessionOf(undefined), withoutRole: turnedBack.read(request) || inSession };
    },

    async openSession({ store, request, reply, body }) {
      refuseCrossSite(request);
      await authenticator.refuseIfLimited(request);
      const token = await authenticator.apiToken(request, body.token);
      const caller = callerWith(token);
      await open(store, reply, { tokenId: token.id }, caller, body.token);
      return sessionOf(caller);
    },

    async closeSession({ store, request, reply }) {
      refuseCrossSite(request);
      await store.sessions.close(authenticator.cookie.read(request) ?? '');
      authenticator.cookie.clear(reply);
    },

    async endSessions({ store, body, caller }) {
      return { ended: await store.sessions.end(body.user?.slice('user:'.length), caller.name) };
    },

    async beginSignOn({ request, reply, query }) {
      if (!provider) throw noProvider();
      if (turnedBack.read(request)) turnedBack.clear(reply);
      try {
        const callback = new URL('/api/v1/session/callback', originOf(request));
        const { url, attempt } = await provider.begin(callback);
        const until = String(Date.now() + ATTEMPT_MS);
        // The cookie outlives the attempt, so that a late return still finds its link.
        pending.set(
          reply,
          String(new URLSearchParams({ ...attempt, ...query, until })),
          SESSION_MS,
        );
        return reply.redirect(url.href);
      } catch (error) {
        request.log.warn({ cause: causeOf(error) }, 'the identity provider cannot be reached');
        return turnBack(reply, query.returnTo, 'unreachable');
      }
    },

    async finishSignOn({ store, request, reply }) {
      if (!provider) throw noProvider();
      const kept = Object.fromEntries(new URLSearchParams(pending.read(request)));
      const returnTo = localPath.parse(kept.returnTo);
      pending.clear(reply);
      if (await authenticator.isLimited(request)) return turnBack(reply, returnTo, 'too-many');
      let identity: Person;
      try {
        const { state, nonce, verifier } = kept;
        if (!state || !nonce || !verifier) throw new Error('this browser began no sign-in');
        if (Number(kept.until) < Date.now()) throw new Error('the sign-in took too long');
        const address = new URL(request.url, originOf(request));
        identity = await provider.finish(address, { state, nonce, verifier }, hasRole);
      } catch (error) {
        await authenticator.failure(request, causeOf(error));
        return turnBack(reply, returnTo, 'failed');
      }
      const caller = await authenticator.callerFor(identity);
      if (!caller) {
        await authenticator.failure(
          request,
          `\`user:${identity.user}\` has no server role; their token groups are ${JSON.stringify(identity.groups)}`,
        );
        turnedBack.set(reply, `user:${identity.user}`, ATTEMPT_MS);
        return turnBack(reply, returnTo, 'no-role');
      }
      await open(store, reply, identity, caller);
      return reply.redirect(returnTo);
    },
  } satisfies Partial<Handlers>;
}

function noProvider(): Refusal {
  return new Refusal('not-found', 'this server has no single sign-on');
}

/** Shows the sign-in page at the link that was asked for. */
function turnBack(reply: FastifyReply, path: string, error: SignInError): FastifyReply {
  return reply.redirect(`${path}${path.includes('?') ? '&' : '?'}sign-in-error=${error}`);
}

/** Only the words: openid-client's errors also hold the tokens and codes that they are about. */
function causeOf(error: unknown): string {
  const { message, cause, error: code } = error as Error & { error?: string };
  // The browser brought this, so it is no secret. Only there does Cognito say `invalid_scope`.
  const said = error instanceof AuthorizationResponseError && error.error_description;
  // A parser's message quotes its input.
  const deeper = cause instanceof Error && !(cause instanceof SyntaxError) && causeOf(cause);
  return [message, code, said, deeper].filter(Boolean).join(': ');
}
