import { partsOf } from '../../policy/index.ts';

/** Where a resource is, at each level that it has. */
export interface Place {
  tenant: string | null;
  namespace: string | null;
  topic: string | null;
}

/** Files a resource under its tenant, namespace and topic. Even a name no broker accepts has a place. */
export function placeOf(resource: string | null): Place {
  const [tenant, namespace, ...rest] = partsOf(resource ?? '');
  const topic = rest.join('/').replace(/-partition-\d+$/, '');
  return {
    tenant: tenant || null,
    namespace: namespace ? `${tenant}/${namespace}` : null,
    topic: topic ? `${tenant}/${namespace}/${topic}` : null,
  };
}
