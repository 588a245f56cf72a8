import { LEVELS, maskOf } from '../access.ts';
import {
  type Broker,
  DEFAULT_BROKER,
  type Decision,
  type Question,
  REASONS,
  type ReasonCode,
} from '../decision.ts';
import { InputError } from '../problem.ts';
import { parseResourceName, type ResourcePath, tenantOf } from '../resource.ts';
import type { Demand, Rules } from '../rules.ts';
import { type Client, Directory } from './client.ts';
import { Judge } from './judge.ts';
import { Revocations } from './revocations.ts';
import { createParser, Rule } from './rule.ts';

const CLUSTER_ADMIN: Demand = { on: 'own-cluster', needs: maskOf(['admin']), reach: 'named' };

/** A question, as the policies are asked it. */
export interface Case {
  judge: Judge;
  demand: Demand;
  /** The resource's path, or the cluster's name alone. */
  path: ResourcePath;
  onCluster: boolean;
}

/** Decides questions under one revision of a service, as its brokers' agents do. */
export class Engine {
  readonly rules: Rules;
  /** @internal Every policy, the disabled ones too. */
  readonly policies: readonly Rule[];
  /** @internal */
  readonly directory: Directory;
  readonly #operations: ReadonlyMap<string, Demand>;
  readonly #tenantModes: ReadonlyMap<string | undefined, string>;
  readonly #revocations: Revocations;
  readonly #clusters: Judge;
  readonly #resources: Judge;

  constructor(rules: Rules) {
    this.rules = rules;
    const parse = createParser();
    this.policies = rules.policies.map((policy, rank) => new Rule(policy, rank, parse));
    this.directory = new Directory(rules.subjects);
    this.#operations = new Map(Object.entries(rules.operations));
    this.#tenantModes = new Map(Object.entries(rules.tenantModes));
    this.#revocations = new Revocations(rules.revocations);
    const enabled = this.policies.filter((rule) => !rule.policy.disabled);
    this.#clusters = new Judge(enabled.filter((rule) => rule.policy.clusters));
    this.#resources = new Judge(
      enabled.filter((rule) => rule.policy.resources),
      rules.systemTopics,
    );
  }

  decide(question: Question, broker: Broker = DEFAULT_BROKER): Decision {
    const early = this.#beforePolicies(question, broker);
    if (early) return decision(early, undefined, false);

    const path = pathOf(question);
    const tenant = path?.[0] ?? tenantOf(question.resource);
    const shadowed = (this.#tenantModes.get(tenant) ?? this.rules.mode) === 'shadow';
    const demand = this.#demandOf(question, path);
    if (!demand) return decision('unknown-operation', undefined, shadowed);

    const client = this.directory.identify(question, broker);
    const admin = this.#clusterAdmin(client, broker);
    if (admin) return decision('cluster-admin', admin, shadowed);

    const asked = this.#caseOf(demand, path, question, broker);
    if (!asked) return decision('unsupported-name', undefined, shadowed);
    const verdict = asked.judge.decide(
      demand,
      asked.path,
      question.subscription || undefined,
      client,
    );
    if (!verdict) return decision('not-allowed', undefined, shadowed);
    return decision(verdict.deny ? 'denied' : 'allowed', verdict, shadowed);
  }

  /** @internal What `decide` asks of the policies, for explaining. */
  caseOf(question: Question, broker: Broker): Case | undefined {
    const path = pathOf(question);
    const demand = this.#demandOf(question, path);
    return demand && this.#caseOf(demand, path, question, broker);
  }

  #beforePolicies(question: Question, broker: Broker): ReasonCode | undefined {
    const { user, operation } = question;
    if (user.trim() === '') return 'blank-user';
    if (broker.proxyRoles?.includes(user)) {
      // Told that a proxy is a tenant's admin, Pulsar would not go on to check the proxy's client.
      if (operation === 'tenant.ADMIN') return 'proxy-as-tenant-admin';
      if (question.forClient) return 'proxy';
    } else if (broker.superUserRoles?.includes(user)) {
      return 'superuser';
    }
    if (this.rules.mode === 'off') return 'mode-off';
    return this.#revocations.stops(question) ? 'revoked' : undefined;
  }

  #demandOf(question: Question, path: ResourcePath | undefined): Demand | undefined {
    if (question.access === undefined) return this.#operations.get(question.operation);
    const on = question.resource === undefined ? 'cluster' : LEVELS[(path?.length ?? 1) - 1];
    return on && { on, needs: maskOf([question.access]), reach: 'named' };
  }

  #clusterAdmin(client: Client, broker: Broker): Rule | undefined {
    const verdict = this.#clusters.decide(CLUSTER_ADMIN, [broker.cluster], undefined, client);
    return verdict?.deny ? undefined : verdict;
  }

  #caseOf(
    demand: Demand,
    path: ResourcePath | undefined,
    question: Question,
    broker: Broker,
  ): Case | undefined {
    if (demand.on === 'cluster' || demand.on === 'own-cluster') {
      const cluster = (demand.on === 'cluster' && question.targetCluster) || broker.cluster;
      return { judge: this.#clusters, demand, path: [cluster], onCluster: true };
    }
    if (path?.length !== LEVELS.indexOf(demand.on) + 1) return undefined;
    return { judge: this.#resources, demand, path, onCluster: false };
  }
}

function pathOf({ resource }: Question): ResourcePath | undefined {
  try {
    return resource === undefined ? undefined : parseResourceName(resource);
  } catch (error) {
    if (error instanceof InputError) return undefined;
    throw error;
  }
}

function decision(code: ReasonCode, rule: Rule | undefined, shadowed: boolean): Decision {
  return { allowed: REASONS[code], code, policy: rule?.policy.name ?? null, shadowed };
}
