import { useQuery } from '@tanstack/react-query';
import { service } from './client.ts';
import { useScope } from './scope.ts';

/** The names in the real cluster under a parent, if the service has a connection. */
function useLookup(path: string[], enabled: boolean): string[] {
  const { tenants } = useScope().current;
  const isPlain = path.every((part) => /^[^*?{\\]+$/.test(part));
  const isOwn = path[0] === undefined || (tenants?.includes(path[0]) ?? true);
  const { data } = useQuery({
    queryKey: ['lookup', path],
    queryFn: () =>
      service.connection.lookup({ parent: path.join('/') || undefined, limit: 10_000 }),
    enabled: enabled && isPlain && isOwn,
    staleTime: 30_000,
  });
  return (enabled && data?.names) || [];
}

/** The tenants, namespaces or topics at the level that is being typed. */
export function useResourceNames(typed: string): string[] {
  const parent = typed.trim().split('/').slice(0, -1);
  return useLookup(parent, parent.length < 3).map((name) => [...parent, name].join('/'));
}

export function useSubscriptionNames(topic = ''): string[] {
  const path = topic.split('/');
  return useLookup(path, path.length === 3);
}
