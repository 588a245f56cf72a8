import { useQuery } from '@tanstack/react-query';
import type { KnownNames } from '../../../src/policy/index.ts';
import { service } from '../../api/client.ts';

export type Kind = 'group' | 'role';

/** The groups and roles that a policy may name. */
export function useKnownNames() {
  return useQuery({
    queryKey: ['known-names'],
    queryFn: async (): Promise<KnownNames> => {
      const [groups, roles] = await Promise.all([service.groups.list(), service.roles.list()]);
      return { groups: groups.map(({ name }) => name), roles: roles.map(({ name }) => name) };
    },
  });
}
