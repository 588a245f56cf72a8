import type { FastifyReply, FastifyRequest } from 'fastify';
import * as z from 'zod';
import { CONTRACT, type EndpointContract, PARAMETERS } from '../api/contract.ts';
import { ENDPOINTS } from '../api/endpoints.ts';
import { errorSchema } from '../api/errors.ts';
import type { Answer, Audience, Endpoint, Params, ParsedBody, ParsedQuery } from '../api/index.ts';
import type { ServiceRow } from '../store/services.ts';
import type { Caller } from './access/caller.ts';
import type { Api, Context } from './context.ts';
import { hold } from './hold.ts';
import { type View, viewOf } from './view/index.ts';

interface Exchange<E extends Endpoint> {
  params: Params<E>;
  query: ParsedQuery<E>;
  body: ParsedBody<E>;
  request: FastifyRequest;
  reply: FastifyReply;
  /** A signal that aborts after this long, when the caller hangs up, or when the server stops. */
  hold(milliseconds: number): AbortSignal;
}

type Views<E extends Endpoint> = 'service' extends keyof Params<E>
  ? { view: View }
  : { views(): Promise<View[]> };

/** Where owners are let in, a handler gets no store: all that it can reach is the caller's view. */
type Means<E extends Endpoint> =
  Audience<E> extends readonly (infer Role)[]
    ? 'owner' extends Role
      ? Views<E>
      : Views<E> & Context & { caller: Caller; service: ServiceRow }
    : Context;

export type Call<E extends Endpoint> = Exchange<E> & Means<E>;

export type Handlers = {
  [E in Endpoint]: (
    call: Call<E>,
  ) => Promise<(typeof CONTRACT)[E] extends { response: unknown } ? Answer<E> : unknown>;
};

/** Serves every endpoint on the terms of its contract. */
export async function serveEndpoints(
  api: Api,
  context: Context,
  handlers: Handlers,
): Promise<void> {
  for (const endpoint of Object.keys(ENDPOINTS) as Endpoint[]) {
    const [method, url, audience] = ENDPOINTS[endpoint];
    const terms: EndpointContract = CONTRACT[endpoint];
    const route = (scope: Api) =>
      scope.route({
        method,
        url,
        config: { audience },
        bodyLimit: terms.bodyBytes,
        schema: { operationId: endpoint, ...schemaOf(url, terms) },
        handler: async (request, reply) => {
          const answer = await handlers[endpoint](callOf(context, request, reply) as never);
          return answer === undefined && !reply.sent ? reply.code(204).send() : answer;
        },
      });
    if (terms.unparsed) await api.register(async (scope) => void route(keepingBytes(scope)));
    else route(api);
  }
}

function callOf(context: Context, request: FastifyRequest, reply: FastifyReply) {
  const { params, query, body, caller, service } = request;
  const view = (service: ServiceRow) => viewOf(context, service, request);
  return {
    ...context,
    ...{ params, query, body, request, reply, caller, service },
    hold: (milliseconds: number) => hold(reply, milliseconds, context.stopping),
    view: service && view(service),
    views: async () => (await context.store.services.list()).flatMap((it) => view(it) ?? []),
  };
}

function schemaOf(url: string, { summary, query, body, response, media, empty }: EndpointContract) {
  const params = Object.entries(PARAMETERS).filter(([name]) => url.includes(`:${name}`));
  const content = Object.fromEntries(media?.map((type) => [type, { schema: z.string() }]) ?? []);
  return {
    summary,
    ...(params.length > 0 && { params: z.object(Object.fromEntries(params)) }),
    ...(query && { querystring: query }),
    ...(body && { body }),
    response: {
      ...(response && { 200: response }),
      ...(media && { 200: { content } }),
      ...(empty && { [empty]: z.undefined() }),
      '4xx': errorSchema,
      '5xx': errorSchema,
    },
  };
}

function keepingBytes(scope: Api): Api {
  scope.removeAllContentTypeParsers();
  scope.addContentTypeParser('application/json', { parseAs: 'buffer' }, (_, body, done) =>
    done(null, body),
  );
  return scope;
}
