import { typesIn } from './access.ts';
import { UNKNOWN_GROUPS } from './compiled.ts';
import type { Case, Engine } from './engine/engine.ts';
import type { IndexedPolicy, Subscription } from './engine/indexed-policy.ts';
import type { Principal } from './engine/principal.ts';
import { oneOf, quote } from './problem.ts';
import { covers, type ResourcePattern, spans, touches } from './resource.ts';
import { formatTime } from './time.ts';

/** The conditions that an allow policy can fail, in the order in which a miss is worth showing. */
export const CONDITIONS = [
  'enabled',
  'time',
  'address',
  'subscription',
  'except',
  'system-topic',
  'access',
  'subject',
  'resource',
] as const;

type Condition = (typeof CONDITIONS)[number];

/** An allow policy that would have applied but for one or two conditions. */
export interface NearMiss {
  policy: string;
  /** Each `why` completes a sentence that begins with the policy's name. */
  misses: { condition: Condition; why: string }[];
}

interface Inquiry extends Case {
  engine: Engine;
  client: Principal;
  subscription: Subscription;
}

const SHOWN = 5;
const NAMES_SHOWN = 4;

/** Of an allow policy's subject, resource and access, a near miss gets at most one wrong. */
const ESSENTIALS: readonly Condition[] = ['access', 'subject', 'resource'];

const SUFFICES = {
  named: covers,
  'any-subscription': covers,
  'anything-inside': touches,
  'everything-inside': spans,
};

/** The allow policies that came closest to granting a request, the closest first. */
export function nearMisses(inquiry: Inquiry): NearMiss[] {
  const { engine, onCluster, path, client } = inquiry;
  const depthMatched = (resource: ResourcePattern) =>
    resource.findIndex((part, level) => !part.matches(path[level] ?? '', client.user));
  const distance = (rule: IndexedPolicy, failed: Condition[]) => {
    const nearness = failed.includes('resource')
      ? Math.max(...rule.resources.map(depthMatched))
      : 0;
    return failed.reduce((sum, it) => sum + 20 + CONDITIONS.indexOf(it), 0) - nearness;
  };

  return engine.policies
    .filter((rule) => !rule.deny && (rule.policy.clusters !== undefined) === onCluster)
    .map((rule) => ({ rule, failed: CONDITIONS.filter((it) => !holds(it, rule, inquiry)) }))
    .filter(({ failed }) => failed.length === 1 || failed.length === 2)
    .filter(({ failed }) => failed.filter((it) => ESSENTIALS.includes(it)).length <= 1)
    .map((miss) => ({ ...miss, distance: distance(miss.rule, miss.failed) }))
    .sort((a, b) => a.distance - b.distance)
    .slice(0, SHOWN)
    .map(({ rule, failed }) => ({
      policy: rule.policy.name,
      misses: failed.map((condition) => ({ condition, why: why(condition, rule, inquiry) })),
    }));
}

function holds(condition: Condition, rule: IndexedPolicy, inquiry: Inquiry): boolean {
  const { client, path, demand } = inquiry;
  const { user } = client;
  switch (condition) {
    case 'enabled':
      return !rule.policy.disabled;
    case 'time':
      return rule.inForceAt(client.at);
    case 'address':
      return rule.namesAddress(client);
    case 'subscription':
      return rule.namesSubscription(inquiry.subscription, user);
    case 'except':
      return (
        !rule.exceptsSubject(client) && !rule.exceptsAddress(client) && !exception(rule, inquiry)
      );
    case 'system-topic':
      return (
        !holds('resource', rule, inquiry) ||
        !inquiry.judge.isBarredFromSystemTopic(rule, path, user)
      );
    case 'access':
      return (rule.access & demand.needs) !== 0;
    case 'subject':
      return rule.namesSubject(client);
    case 'resource':
      return rule.resources.some((resource) => SUFFICES[demand.reach](resource, path, user));
  }
}

/** The excepted resource that takes the request out of an allow policy. */
function exception(
  rule: IndexedPolicy,
  { demand, path, client }: Inquiry,
): ResourcePattern | undefined {
  const spoils = demand.reach === 'everything-inside' ? touches : covers;
  return rule.exceptResources.find((resource) => spoils(resource, path, client.user));
}

function why(condition: Condition, rule: IndexedPolicy, inquiry: Inquiry): string {
  const { client, subscription, engine } = inquiry;
  const { policy } = rule;
  const address = client.address ? `${client.address}` : 'an unknown address';
  const groupsUnknown = client.possibly.includes(UNKNOWN_GROUPS);
  switch (condition) {
    case 'enabled':
      return 'is disabled';
    case 'time':
      return policy.from !== undefined && client.at < policy.from
        ? `starts at ${formatTime(policy.from)}`
        : `ended at ${formatTime(policy.until ?? 0)}`;
    case 'address':
      return `is for clients in ${some(policy.addresses)}, not ${address}`;
    case 'subscription': {
      const asked = typeof subscription === 'string' ? quote(subscription) : 'all of them';
      return `is for subscriptions ${some(policy.subscriptions)}, not ${asked}`;
    }
    case 'except': {
      const resource = exception(rule, inquiry);
      if (resource) return `excepts ${quote(spell(resource))}`;
      if (rule.exceptsAddress(client))
        return `excepts ${some(policy.exceptAddresses)}, and so ${address}`;
      return groupsUnknown && policy.exceptSubjects?.includes(UNKNOWN_GROUPS)
        ? "excepts token groups, and this client's are unknown"
        : `excepts ${quote(client.user)}`;
    }
    case 'system-topic':
      return 'reaches a system topic only by its literal name';
    case 'access':
      return `does not allow ${oneOf(typesIn(inquiry.demand.needs))}`;
    case 'subject': {
      if (groupsUnknown && policy.subjects.includes(UNKNOWN_GROUPS)) {
        return "depends on token groups, and this client's are unknown";
      }
      if (policy.subjects.some((index) => client.possibly.includes(index))) {
        return 'does not spell out the name of the anonymous role';
      }
      const named = policy.subjects.filter((index) => index !== UNKNOWN_GROUPS);
      const subjects = named.flatMap((index) => engine.rules.subjects[index]?.name ?? []);
      return `is for ${some(subjects)}, not ${quote(client.user)}`;
    }
    case 'resource':
      return `covers only ${some(rule.resources.map(spell))}`;
  }
}

function spell(resource: ResourcePattern): string {
  return resource.map((part) => part.source).join('/');
}

function some(names: readonly string[] = []): string {
  const more = names.length - NAMES_SHOWN;
  return more > 0
    ? `${names.slice(0, NAMES_SHOWN).map(quote).join(', ')} or ${more} more`
    : oneOf(names);
}
