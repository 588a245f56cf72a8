import { z } from 'zod';
import { Refusal } from '../../store/refusal.ts';
import { ADMINISTRATORS, ALL_ROLES, OVERSEERS } from '../access/audience.ts';
import type { Api, Context } from '../context.ts';
import { hold } from '../hold.ts';
import { inService, label } from '../schemas.ts';
import { awaitRollout } from './rollout.ts';
import {
  agentListSchema,
  agentTokenSchema,
  issuedAgentTokenSchema,
  rolloutSchema,
  waitSchema,
} from './schemas.ts';
import { agentsOf } from './status.ts';

export function agentRoutes(api: Api, { store, publisher, stopping }: Context): void {
  api.get('/services/:service/agents', {
    config: OVERSEERS,
    schema: {
      summary: 'List agents, and live brokers that have none',
      params: inService,
      response: { 200: agentListSchema },
    },
    handler: ({ service }) => agentsOf(store, service),
  });

  api.delete('/services/:service/agents/:instance', {
    config: ADMINISTRATORS,
    schema: {
      summary: 'Forget an agent whose broker is gone',
      params: inService.extend({ instance: label }),
    },
    handler: async ({ service, params: { instance }, caller }, reply) => {
      if (await store.agents.forget(service, instance, caller.name)) return reply.code(204).send();
      throw new Refusal('not-found', `there is no agent \`${instance}\``);
    },
  });

  api.post('/services/:service/rollout', {
    config: ALL_ROLES,
    schema: {
      summary: 'Wait until every broker enforces the current snapshot',
      params: inService,
      body: waitSchema,
      response: { 200: rolloutSchema },
    },
    handler: ({ service, body }, reply) =>
      awaitRollout(store, service, hold(reply, body.timeoutMs, stopping)),
  });

  api.get('/services/:service/agent-tokens', {
    config: OVERSEERS,
    schema: {
      summary: 'List agent tokens',
      params: inService,
      response: { 200: z.array(agentTokenSchema) },
    },
    handler: ({ service }) => store.agentTokens.list(service.id),
  });

  api.post('/services/:service/agent-tokens', {
    config: ADMINISTRATORS,
    schema: {
      summary: 'Issue an agent token',
      params: inService,
      body: z.strictObject({ name: label }),
      response: { 200: issuedAgentTokenSchema },
    },
    handler: async ({ service, body: { name }, caller }) => {
      const { fingerprint } = await publisher.keyStatus();
      return store.agentTokens.issue(service, { name, fingerprint }, caller.name);
    },
  });

  api.delete('/services/:service/agent-tokens/:id', {
    config: ADMINISTRATORS,
    schema: {
      summary: 'Revoke an agent token',
      params: inService.extend({ id: label }),
      response: { 200: agentTokenSchema },
    },
    handler: ({ service, params, caller }) =>
      store.agentTokens.revoke(service, params.id, caller.name),
  });
}
