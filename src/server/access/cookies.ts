import type { FastifyReply, FastifyRequest } from 'fastify';
import { Refusal } from '../../changes/index.ts';

/** A cookie that scripts cannot read. Over HTTPS its name also keeps other hosts from setting it. */
export class Cookie {
  readonly #name: string;
  readonly #sameSite: 'strict' | 'lax';
  readonly #publicUrl: string | undefined;

  constructor(name: string, sameSite: 'strict' | 'lax', publicUrl: string | undefined) {
    this.#name = name;
    this.#sameSite = sameSite;
    this.#publicUrl = publicUrl;
  }

  read(request: FastifyRequest): string | undefined {
    const { name } = this.#form(request);
    return request.server.parseCookie(request.headers.cookie ?? '')[name];
  }

  set(reply: FastifyReply, value: string, milliseconds: number): void {
    const { name, options } = this.#form(reply.request);
    reply.setCookie(name, value, { ...options, maxAge: milliseconds / 1000 });
  }

  clear(reply: FastifyReply): void {
    const { name, options } = this.#form(reply.request);
    reply.clearCookie(name, options);
  }

  #form(request: FastifyRequest) {
    const secure = (this.#publicUrl ?? request.protocol).startsWith('https');
    return {
      name: secure ? `__Host-${this.#name}` : this.#name,
      options: { path: '/', httpOnly: true, secure, sameSite: this.#sameSite },
    };
  }
}

/**
 * Refuses what another site's page could have made a browser send. Such a page cannot add a
 * header without asking first, and this server never says yes. A download needs none: it changes
 * nothing, and no other site can read it.
 */
export function refuseCrossSite({ method, headers }: FastifyRequest): void {
  const isForeign = /-site$/.test(headers['sec-fetch-site'] ?? '');
  if (!isForeign && (method === 'GET' || headers['x-requested-with'] === 'beamgate')) return;
  throw new Refusal('forbidden', "only the console's own pages may use a session", {
    hint: 'send `X-Requested-With: beamgate` from the same origin, or use a bearer token',
  });
}
