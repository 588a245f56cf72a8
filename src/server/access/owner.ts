import {
  type Access,
  OPERATIONS,
  type Policy,
  readResourcePattern,
  SYSTEM_TOPICS,
} from '../../policy/index.ts';
import { placeOf } from '../../store/audit/place.ts';
import type { Change, Kind } from '../../store/contents.ts';
import { Refusal } from '../../store/refusal.ts';
import { isWithin, scopeOf, tenantsOf } from '../../store/scope.ts';
import type { Caller } from './audience.ts';

/** Functions and connectors run with the worker's rights, which no denial limits. */
const PAST_DENIALS: readonly Access[] = ['functions', 'sources', 'sinks', 'admin_tenant'];

const SYSTEM_PATTERNS = SYSTEM_TOPICS.map((topic) => readResourcePattern(topic));

/** An owner sees the policies that name only their tenants, each in full. The others see all. */
export function seesPolicy({ tenants }: Caller, policy: Policy): boolean {
  return !tenants || isWithin(tenantsOf(policy), tenants);
}

export function seesItem(caller: Caller, item: { kind: Kind; value: unknown }): boolean {
  return item.kind === 'policy' ? seesPolicy(caller, item.value as Policy) : !caller.tenants;
}

/** Refuses an owner's question about anything but a resource in one of their tenants. */
export function keepToTenants({ tenants }: Caller, resource: string | undefined): void {
  const { tenant } = placeOf(resource ?? null);
  if (!tenants || (tenant !== null && tenants.includes(tenant))) return;
  throw new Refusal('forbidden', 'an owner may only ask about their own tenants', {
    hint: `yours: ${tenants.join(', ')}`,
  });
}

/** The same for a request, which must also be decided on that resource, and not on a cluster. */
export function keepToOwnRequests(
  caller: Caller,
  { resource, operation = '', access }: { resource?: string; operation?: string; access?: Access },
): void {
  const isOnCluster = access === 'admin' || OPERATIONS.get(operation)?.on.endsWith('cluster');
  keepToTenants(caller, isOnCluster ? undefined : resource);
}

/** Refuses the changes that an owner may not make. Every write and every preview passes here. */
export function limitOwner({ tenants }: Caller, changes: readonly Change[]): void {
  if (!tenants) return;
  for (const change of changes) {
    const objection = objectionTo(change, tenants);
    if (objection) {
      throw new Refusal('forbidden', `${change.kind} \`${change.name}\` ${objection}`, {
        hint: 'ask an administrator',
      });
    }
  }
}

function objectionTo(change: Change, tenants: readonly string[]): string | undefined {
  if (change.kind !== 'policy') return 'is shared by all tenants';
  if (!isWithin(scopeOf(change), tenants)) return 'reaches beyond your tenants';
  if (change.before?.value.deny && !change.before.byOwner) return "is an administrator's denial";
  const { allow = [], resources = [] } = change.after?.value ?? {};
  const system = allow.length > 0 ? resources.find(namesSystemTopic) : undefined;
  const granted = allow.find((type) => PAST_DENIALS.includes(type)) ?? system;
  return granted && `grants \`${granted}\`, which reaches past denials`;
}

/** Pulsar's own topics hold other topics' settings, and the functions that the worker runs. */
function namesSystemTopic(resource: string): boolean {
  const parts = readResourcePattern(resource);
  if (parts[2]?.literal === undefined) return false;
  return SYSTEM_PATTERNS.some((system) =>
    system.every((part, level) => {
      const literal = parts[level]?.literal;
      return literal === undefined || part.matches(literal, '');
    }),
  );
}
