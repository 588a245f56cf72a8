// The roles that pass every check.

import { type Installation, listed, type Trap } from './model.ts';
import { ownRole } from './own-credentials.ts';
import { ofKind, type Part } from './part.ts';

const PROGRAM = /(^|[^a-z])(broker|proxy|websocket|worker|function|replicat)/i;
const BROKER = /(^|[^a-z])broker/i;

export function* superusers({ parts, agents = [] }: Installation): Generator<Trap> {
  const guards = parts.filter((part) => part.authorizes);
  const programs = [
    ...parts.flatMap((part) => [ownRole(part), ...part.settings.list('proxyRoles')]),
    ...agents.flatMap((agent) => agent.proxyRoles),
  ];
  const lists = [
    ...guards.map(({ where, settings }) => ({ where, roles: settings.list('superUserRoles') })),
    ...agents.map((it) => ({ where: `agent ${it.instance}`, roles: it.superUserRoles })),
  ];
  const knowsBrokersRole = ofKind(parts, 'broker').some(ownRole);
  // The standalone of Pulsar's Helm chart signs in as the chart's client, not as its broker.
  const trustsNames = !parts.some((part) => part.isStandalone && part.container);
  for (const { where, roles } of lists) {
    const others = [...new Set(roles)]
      .filter((it) => !programs.includes(it) && !PROGRAM.test(it))
      .sort();
    // Brokers need a superuser's role, so one of the others may have to be theirs.
    const holdsBrokers = !knowsBrokersRole && !(trustsNames && roles.some((it) => BROKER.test(it)));
    if (others.length <= (holdsBrokers ? 1 : 0)) continue;
    const which = holdsBrokers ? "of which all but the brokers' role" : 'which';
    yield {
      id: 'people-as-superusers',
      where,
      problem: `\`superUserRoles\` lists ${listed(others)}, ${which} seem not to be Pulsar's own; no policy or revocation can stop them`,
      fix: 'keep it for brokers and workers, and give people `admin` on the cluster in a policy',
    };
  }

  for (const broker of ofKind(parts, 'broker')) {
    const { where, settings } = broker;
    const roles = settings.list('superUserRoles');
    const anonymous = settings.text('anonymousUserRole');
    if (anonymous && [...roles, ...settings.list('proxyRoles')].includes(anonymous)) {
      yield {
        id: 'anonymous-superuser',
        where,
        problem: `\`anonymousUserRole\` is \`${anonymous}\`, a superuser's or a proxy's role, and needs no credentials`,
        fix: 'give anonymous clients a role of their own',
      };
    }
    const own = ownRole(broker);
    if (!own) yield* staleSuperusers(broker);
    if (own ? !roles.includes(own) : roles.length === 0) {
      const role = own ? `role, \`${own}\`,` : 'role';
      yield {
        id: 'broker-not-superuser',
        where,
        problem: `the broker's own ${role} is not in \`superUserRoles\`, so its calls to itself and its peers are refused`,
        fix: 'add it there',
      };
    }
  }
}

/** Values may replace a chart's list to take people out. A role that is new to it was likely renamed. */
function* staleSuperusers({ where, settings, container }: Part): Generator<Trap> {
  const charts = container?.variables.get('superUserRoles')?.split(/\s*,\s*/) ?? [];
  const roles = settings.list('superUserRoles');
  const dropped = charts.filter((role) => !roles.includes(role));
  const stale = roles.filter((role) => BROKER.test(role) && !charts.includes(role));
  if (dropped.length === 0 || stale.length === 0) return;
  yield {
    id: 'broker-not-superuser',
    where,
    problem: `\`PULSAR_PREFIX_superUserRoles\` has ${listed(stale)} in place of the chart's ${listed(dropped)}, so it may lack the broker's own role`,
    fix: "use the chart's names for the broker and the proxy there",
  };
}

export function* proxyRoles({ parts, agents = [] }: Installation): Generator<Trap> {
  const lists = [
    ...ofKind(parts, 'broker').map((it) => ({
      where: it.where,
      roles: it.settings.list('proxyRoles'),
    })),
    ...agents.map((it) => ({ where: `agent ${it.instance}`, roles: it.proxyRoles })),
  ];
  for (const own of ofKind(parts, 'proxy').map(ownRole)) {
    for (const { where, roles } of lists) {
      if (own ? roles.includes(own) : roles.length > 0) continue;
      const role = own ? `role, \`${own}\`,` : 'role';
      yield {
        id: 'proxy-role',
        where,
        problem: `the proxy's ${role} is not in \`proxyRoles\`, so its clients are refused, or taken for the proxy`,
        fix: 'add it to `proxyRoles` on every broker',
      };
    }
  }
}
