import type { ConnectionInput, ConnectionSettings } from '../../api/index.ts';
import { invalid, Refusal } from '../../changes/index.ts';
import { readWith } from '../../policy/index.ts';
import { type Connection, connectionSchema, withoutSecrets } from '../../pulsar/connection.ts';
import type { Handlers } from '../handlers.ts';
import { askCluster, problemOf, savedConnection } from './cluster.ts';

export const connectionHandlers = {
  getConnection: async ({ store, service }) =>
    (await store.connections.describe<ConnectionSettings>(service.id)) ?? null,

  async putConnection({ store, service, body, caller }) {
    const secrets = checked(body);
    const settings = withoutSecrets(secrets);
    await store.connections.save(service, { settings, secrets }, caller.name);
    return { settings, updatedAt: Date.now() };
  },

  async deleteConnection({ store, service, caller }) {
    if (!(await store.connections.delete(service, caller.name))) throw noConnection();
  },

  async testConnection({ store, service, body }) {
    const connection = body.connection
      ? checked(body.connection, 'connection')
      : await savedConnection(store, service);
    if (!connection) throw noConnection();
    return askCluster(connection, async (admin) => {
      const tenants = (await admin.tenants()).length;
      return { ok: true, tenants, version: await admin.version() };
    }).catch((error) => ({ ok: false, problem: problemOf(error) }));
  },

  lookup: ({ view, query }) => view.cluster.lookup(query),
} satisfies Partial<Handlers>;

function checked(input: ConnectionInput, ...within: string[]): Connection {
  const { value, problems } = readWith(connectionSchema, input);
  if (value) return value;
  throw invalid(problems.map((it) => ({ ...it, path: [...within, ...it.path] })));
}

function noConnection(): Refusal {
  return new Refusal('not-found', 'the service has no connection', {
    hint: '`beamgate connection set` saves one',
  });
}
