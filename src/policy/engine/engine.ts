import { LEVELS, maskOf } from '../access.ts';
import type { CompiledService, Demand } from '../compiled.ts';
import {
  type Broker,
  DEFAULT_BROKER,
  type Decision,
  REASONS,
  type ReasonCode,
  type Request,
} from '../decision.ts';
import { InputError } from '../problem.ts';
import { parseResourceName, type ResourcePath, tenantOf } from '../resource.ts';
import { Evaluator } from './evaluator.ts';
import { createParser, IndexedPolicy } from './indexed-policy.ts';
import { Directory, type Principal } from './principal.ts';
import { Revocations } from './revocations.ts';

const CLUSTER_ADMIN: Demand = { on: 'own-cluster', needs: maskOf(['admin']), reach: 'named' };

/** A request, as the policies are asked it. */
export interface Case {
  judge: Evaluator;
  demand: Demand;
  /** The resource's path, or the cluster's name alone. */
  path: ResourcePath;
  onCluster: boolean;
}

/** Decides requests under one revision of a service, as its brokers' agents do. */
export class Engine {
  readonly rules: CompiledService;
  /** @internal Every policy, the disabled ones too. */
  readonly policies: readonly IndexedPolicy[];
  /** @internal */
  readonly directory: Directory;
  readonly #operations: ReadonlyMap<string, Demand>;
  readonly #tenantModes: ReadonlyMap<string | undefined, string>;
  readonly #revocations: Revocations;
  readonly #clusters: Evaluator;
  readonly #resources: Evaluator;

  constructor(rules: CompiledService) {
    this.rules = rules;
    const parse = createParser();
    this.policies = rules.policies.map((policy, rank) => new IndexedPolicy(policy, rank, parse));
    this.directory = new Directory(rules.subjects);
    this.#operations = new Map(Object.entries(rules.operations));
    this.#tenantModes = new Map(Object.entries(rules.tenantModes));
    this.#revocations = new Revocations(rules.revocations);
    const enabled = this.policies.filter((rule) => !rule.policy.disabled);
    this.#clusters = new Evaluator(enabled.filter((rule) => rule.policy.clusters));
    this.#resources = new Evaluator(
      enabled.filter((rule) => rule.policy.resources),
      rules.systemTopics,
    );
  }

  decide(request: Request, broker: Broker = DEFAULT_BROKER): Decision {
    const early = this.#beforePolicies(request, broker);
    if (early) return decision(early, undefined, false);

    const path = pathOf(request);
    const tenant = path?.[0] ?? tenantOf(request.resource);
    const shadowed = (this.#tenantModes.get(tenant) ?? this.rules.mode) === 'shadow';
    const demand = this.#demandOf(request, path);
    if (!demand) return decision('unknown-operation', undefined, shadowed);

    const client = this.directory.identify(request, broker);
    const admin = this.#clusterAdmin(client, broker);
    if (admin) return decision('cluster-admin', admin, shadowed);

    const asked = this.#caseOf(demand, path, request, broker);
    if (!asked) return decision('unsupported-name', undefined, shadowed);
    const verdict = asked.judge.decide(
      demand,
      asked.path,
      request.subscription || undefined,
      client,
    );
    if (!verdict) return decision('not-allowed', undefined, shadowed);
    return decision(verdict.deny ? 'denied' : 'allowed', verdict, shadowed);
  }

  /** @internal What `decide` asks of the policies, for explaining. */
  caseOf(request: Request, broker: Broker): Case | undefined {
    const path = pathOf(request);
    const demand = this.#demandOf(request, path);
    return demand && this.#caseOf(demand, path, request, broker);
  }

  #beforePolicies(request: Request, broker: Broker): ReasonCode | undefined {
    const { user, operation } = request;
    if (user.trim() === '') return 'blank-user';
    if (broker.proxyRoles?.includes(user)) {
      // Told that a proxy is a tenant's admin, Pulsar would not go on to check the proxy's client.
      if (operation === 'tenant.ADMIN') return 'proxy-as-tenant-admin';
      if (request.forClient) return 'proxy';
    } else if (broker.superUserRoles?.includes(user)) {
      return 'superuser';
    }
    if (this.rules.mode === 'off') return 'mode-off';
    return this.#revocations.stops(request) ? 'revoked' : undefined;
  }

  #demandOf(request: Request, path: ResourcePath | undefined): Demand | undefined {
    if (request.access === undefined) return this.#operations.get(request.operation);
    const on = request.resource === undefined ? 'cluster' : LEVELS[(path?.length ?? 1) - 1];
    return on && { on, needs: maskOf([request.access]), reach: 'named' };
  }

  #clusterAdmin(client: Principal, broker: Broker): IndexedPolicy | undefined {
    const verdict = this.#clusters.decide(CLUSTER_ADMIN, [broker.cluster], undefined, client);
    return verdict?.deny ? undefined : verdict;
  }

  #caseOf(
    demand: Demand,
    path: ResourcePath | undefined,
    request: Request,
    broker: Broker,
  ): Case | undefined {
    if (demand.on === 'cluster' || demand.on === 'own-cluster') {
      const cluster = (demand.on === 'cluster' && request.targetCluster) || broker.cluster;
      return { judge: this.#clusters, demand, path: [cluster], onCluster: true };
    }
    if (path?.length !== LEVELS.indexOf(demand.on) + 1) return undefined;
    return { judge: this.#resources, demand, path, onCluster: false };
  }
}

function pathOf({ resource }: Request): ResourcePath | undefined {
  try {
    return resource === undefined ? undefined : parseResourceName(resource);
  } catch (error) {
    if (error instanceof InputError) return undefined;
    throw error;
  }
}

function decision(code: ReasonCode, rule: IndexedPolicy | undefined, shadowed: boolean): Decision {
  return { allowed: REASONS[code], code, policy: rule?.policy.name ?? null, shadowed };
}
