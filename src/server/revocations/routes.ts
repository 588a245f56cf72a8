import { z } from 'zod';
import { Refusal } from '../../store/refusal.ts';
import { hashOf } from '../../store/secrets.ts';
import { ADMINISTRATORS, OVERSEERS } from '../access/audience.ts';
import type { Api, Context } from '../context.ts';
import { commit } from '../revisions/commit.ts';
import { outcomeSchema } from '../revisions/schemas.ts';
import { inService, message } from '../schemas.ts';
import { limitsOf } from './limits.ts';
import { evidenceFor, reachOf } from './reach.ts';
import { newRevocationSchema, revocationItemSchema, revokedSchema } from './schemas.ts';

export function revocationRoutes(api: Api, context: Context): void {
  const { store } = context;

  api.get('/services/:service/revocations', {
    config: OVERSEERS,
    schema: {
      summary: 'List the revocations in force, newest first',
      params: inService,
      response: { 200: z.array(revocationItemSchema) },
    },
    handler: async ({ service }) => {
      const contents = await store.revisions.contents(service);
      const items = contents.all('revocation');
      const values = items.map((item) => item.value);
      const evidence = await evidenceFor(store, service, contents, values);
      return items
        .map((item) => ({ ...item, limits: limitsOf(item, evidence) }))
        .sort((one, other) => other.revision - one.revision);
    },
  });

  api.post('/services/:service/revocations', {
    config: ADMINISTRATORS,
    schema: {
      summary: "Stop a user, a token, or a user's tokens issued before a time",
      params: inService,
      body: newRevocationSchema,
      response: { 200: revokedSchema },
    },
    handler: async (request) => {
      const { revocation, holder, message } = request.body;
      // Named by its content, so that revoking twice takes only one undo.
      const id = hashOf(JSON.stringify(revocation)).slice(0, 16);
      const outcome = await commit(context, request, { action: 'revoke', message }, () => [
        { kind: 'revocation', name: id, value: revocation },
      ]);
      // Only now, so that a slow or broken audit trail cannot hold the revocation up.
      const made = { value: revocation, revision: outcome.revision };
      const reach = await reachOf(store, request.service, made, holder).catch((error) => {
        request.log.error({ err: error }, "cannot work out a revocation's limits");
        return {
          limits: ["what it reaches is not known; the server's log says why"],
          warnings: [],
        };
      });
      return { ...outcome, id, revocation, ...reach };
    },
  });

  api.delete('/services/:service/revocations/:id', {
    config: ADMINISTRATORS,
    schema: {
      summary: 'Undo a revocation',
      params: inService.extend({ id: z.string() }),
      querystring: z.strictObject({ message }),
      response: { 200: outcomeSchema },
    },
    handler: (request) => {
      const { id } = request.params;
      return commit(context, request, { action: 'revoke.undo', ...request.query }, (current) => {
        if (current.get('revocation', id)) return [{ kind: 'revocation', name: id, value: null }];
        throw new Refusal('not-found', `there is no revocation \`${id}\``, {
          hint: '`beamgate revoke list` shows their ids',
        });
      });
    },
  });
}
