import type { Call, Grant, Workload } from '../workload.ts';

/** Loads a workload's policies, and gives the function that decides. */
export type Peer = (workload: Workload) => Promise<(request: Call) => boolean>;

/** Neither Casbin nor Cedar has an index, so each is given only one namespace's policies at once. */
export function byNamespace(grants: readonly Grant[]): Map<string, Grant[]> {
  const slices = new Map<string, Grant[]>();
  for (const grant of grants) {
    slices.set(grant.namespace, [...(slices.get(grant.namespace) ?? []), grant]);
  }
  return slices;
}
