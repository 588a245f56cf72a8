import type { Client } from '../../src/client/index.ts';

const QUESTIONS = [
  { user: 'shop', access: 'produce', resource: 'sales/orders/eu' },
  { user: 'carol', access: 'consume', resource: 'sales/orders/eu' },
  { user: 'mallory', access: 'consume', resource: 'public/default/news' },
  { user: 'mallory - user:eve', access: 'consume', resource: 'public/default/news' },
  { user: 'CN=ann, O=Acme', access: 'produce', resource: 'hr/people/joined' },
  { user: 'leaver', access: 'consume', resource: 'public/default/news' },
  { user: 'shop', access: 'produce', resource: 'moving/in/slowly' },
] as const;

/** All that a server holds, as its API tells it. */
export async function survey(api: Client) {
  const service = api.service();
  const history = await service.history();
  const { id, revision, mode, tenantModes } = await service.get();
  const decisions = await Promise.all(QUESTIONS.map((question) => service.check({ question })));
  return {
    services: (await api.services.list()).map(({ name }) => name),
    service: { id, revision, mode, tenantModes },
    policies: (await service.policies.search()).items,
    groups: await service.groups.list(),
    roles: await service.roles.list(),
    history: await Promise.all(history.map((it) => service.revision(it.revision))),
    revocations: (await service.revocations.list()).map(({ name, value }) => ({ name, value })),
    decisions: decisions.map(({ allowed, code, policy, shadowed }) => ({
      allowed,
      code,
      policy,
      shadowed,
    })),
    members: await api.members.list(),
    apiTokens: (await api.apiTokens.list()).filter(({ name }) => !name.startsWith('restored-')),
    agentTokens: await service.agentTokens.list(),
    keys: await api.keys.get(),
    connection: await service.connection.get(),
    events: (await service.audit.search({ limit: 5000 })).events,
    journal: (await api.journal()).filter(({ action }) => !action.startsWith('backup.')).slice(-20),
  };
}
