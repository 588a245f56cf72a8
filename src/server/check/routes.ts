import { type Explanation, explain, toQuestion } from '../../policy/index.ts';
import { ALL_ROLES } from '../access/audience.ts';
import { keepToOwnRequests, seesItem } from '../access/owner.ts';
import type { Api, Context } from '../context.ts';
import { inService } from '../schemas.ts';
import { brokerOf, engineOf } from './engine.ts';
import { checkSchema, verdictSchema } from './schemas.ts';

export function checkRoutes(api: Api, { store }: Context): void {
  api.post('/services/:service/check', {
    config: ALL_ROLES,
    schema: {
      summary: 'Decide a question and say why, now or under an earlier revision',
      params: inService,
      body: checkSchema,
      response: { 200: verdictSchema },
    },
    handler: async ({ service, body, caller }) => {
      keepToOwnRequests(caller, body.question);
      const contents = await store.revisions.contents(service, body.revision);
      const broker = await brokerOf(store, service.id, body);
      const explanation = explain(
        engineOf(contents),
        toQuestion(body.question, Date.now()),
        broker,
      );
      const sees = (name: string) => {
        const item = contents.get('policy', name);
        return item !== undefined && seesItem(caller, item);
      };
      return { ...limited(explanation, sees), revision: contents.revision };
    },
  });
}

/** Leaves out the policies that an owner cannot see, but for the deciding one's name. */
function limited(explanation: Explanation, sees: (policy: string) => boolean): Explanation {
  const isShown = (name: string) => name === explanation.policy || sees(name);
  return {
    ...explanation,
    levels: explanation.levels.map((level) => ({
      ...level,
      allowedBy: level.allowedBy.filter(isShown),
      deniedBy: level.deniedBy.filter(isShown),
    })),
    nearMisses: explanation.nearMisses.filter((miss) => sees(miss.policy)),
  };
}
