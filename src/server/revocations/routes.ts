import { hashOf } from '../../store/secrets.ts';
import type { Handlers } from '../handlers.ts';
import { coverageOf, evidenceFor } from './coverage.ts';
import { limitsOf } from './limits.ts';

export const revocationHandlers = {
  async listRevocations({ store, service }) {
    const contents = await store.revisions.contents(service);
    const items = contents.all('revocation');
    const values = items.map((item) => item.value);
    const evidence = await evidenceFor(store, service, contents, values);
    return items
      .map((item) => ({ ...item, limits: limitsOf(item, evidence) }))
      .sort((one, other) => other.revision - one.revision);
  },

  async revoke({ store, service, view, request, body: { revocation, holder, message } }) {
    // Named by its content, so that revoking twice takes only one undo.
    const id = hashOf(JSON.stringify(revocation)).slice(0, 16);
    const outcome = await view.changes.commit({ type: 'revoke', id, revocation }, { message });
    // Only now, so that a slow or broken audit trail cannot hold the revocation up.
    const made = { value: revocation, revision: outcome.revision };
    const coverage = await coverageOf(store, service, made, holder).catch((error) => {
      request.log.error({ err: error }, "cannot work out a revocation's limits");
      return { limits: ["what it reaches is not known; the server's log says why"], warnings: [] };
    });
    return { ...outcome, id, revocation, ...coverage };
  },

  undoRevocation: ({ view, params: { id }, query }) =>
    view.changes.commit({ type: 'revoke', id, revocation: null }, query),
} satisfies Partial<Handlers>;
