import type { FastifyRequest } from 'fastify';
import { RECOVERING_HEADER } from '../../api/endpoints.ts';
import type { Audience } from '../../api/index.ts';
import { Refusal } from '../../changes/index.ts';
import type { AgentPass } from '../../store/agent-tokens.ts';
import type { ServiceRow } from '../../store/services.ts';
import type { Store } from '../../store/store.ts';
import type { Api } from '../context.ts';
import { type Authenticator, admitAgent } from './authenticator.ts';
import { actorIn, type Caller, mayAsk } from './caller.ts';

declare module 'fastify' {
  interface FastifyContextConfig {
    /** Who may call a route. A route that does not say cannot be registered. */
    audience?: Audience;
  }
  interface FastifyRequest {
    /** Set on routes for server roles. */
    caller: Caller;
    /** Set on routes with a `:service` in their path. */
    service?: ServiceRow;
    /** Set on routes for agents. */
    pass: AgentPass;
  }
}

/** Closes every route to all but the audience that it declares, before its body is read. */
export function guard(app: Api, store: Store, authenticator: Authenticator): void {
  app.decorateRequest('caller').decorateRequest('service').decorateRequest('pass');

  app.addHook('onRoute', (route) => {
    const audience = route.config?.audience;
    if (!audience) throw new Error(`${route.method} ${route.url} does not say who may call it`);
    route.schema = {
      ...route.schema,
      description: `Open to: ${[audience].flat().join(', ')}.`,
      security: audience === 'public' ? [] : [{ bearer: [] }],
    };
  });

  app.addHook('onRequest', async (request, reply) => {
    const { audience = [] } = request.routeOptions.config;
    if (audience === 'public' || request.is404) return;
    if (audience === 'agent') {
      request.pass = await admitAgent(store, request);
      return;
    }
    request.caller = await authenticator.admit(request);
    const { name, role } = request.caller;
    const roles: readonly Caller['role'][] = audience;
    if (!roles.includes(role)) {
      if (role === 'requester') {
        throw new Refusal('forbidden', `\`${name}\` has no server role`, {
          hint: 'without one, you can `create`, `list`, `show` and `withdraw` your own requests',
        });
      }
      throw new Refusal('forbidden', `an ${role} may not do this`, {
        hint: `it takes an ${audience.join(' or an ')}`,
      });
    }
    await findService(request, store, roles.includes('requester'));
    const { service } = request;
    if (service && (await store.laterSnapshots.pending(service.id))) {
      reply.header(RECOVERING_HEADER, service.name);
    }
  });
}

async function findService(
  request: FastifyRequest,
  store: Store,
  isForRequesters: boolean,
): Promise<void> {
  const { caller } = request;
  const { service: name } = request.params as { service?: string };
  if (name === undefined) return;
  const service = await store.services.find('name', name);
  const rules = service && isForRequesters && (await store.requests.rules()).get(service.id);
  if (!service || !(actorIn(caller, service.name) || (rules && mayAsk(caller, rules)))) {
    throw new Refusal('not-found', `there is no service \`${name}\``, {
      hint: isForRequesters
        ? '`beamgate request services` shows where you may ask'
        : '`beamgate service list` shows them',
    });
  }
  request.service = service;
}
