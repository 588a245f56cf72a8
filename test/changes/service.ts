import { Contents, type Proposal, planChange } from '../../src/changes/index.ts';

export const ADMIN = { name: 'token:admin', tenants: 'all' } as const;

export function allow(name: string, resource = 'sales', more = {}) {
  return { name, allow: ['produce'], subjects: ['user:alice'], resources: [resource], ...more };
}

/** A service in memory. `at[n]` is its contents at revision n. */
export function newService() {
  const at = [Contents.EMPTY];
  const service = {
    at,
    get now() {
      return at[at.length - 1];
    },
    commit(proposal: Proposal, actor = ADMIN, baseRevision = undefined) {
      const plan = planChange(service.now, proposal, actor, {
        now: 0,
        plannedOn: at[baseRevision],
      });
      at[plan.after.revision] = plan.after;
      return plan;
    },
    apply(source, { policies = [], groups = {}, roles = {}, ...more }, ...rest) {
      return service.commit(
        { type: 'apply', source, set: { policies, groups, roles }, ...more },
        ...rest,
      );
    },
    undo: (revision: number) =>
      service.commit({ type: 'undo', before: at[revision - 1], after: at[revision] }),
    /** Each policy's sources. */
    policies: () =>
      Object.fromEntries(service.now.all('policy').map((it) => [it.name, it.sources])),
  };
  return service;
}
