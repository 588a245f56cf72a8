// Every answer is held against `Engine.decide`, which is what `check` and the agents run.
import fc from 'fast-check';
import { describe, expect, test, vi } from 'vitest';
import { wholeReview } from '../../src/client/review.ts';
import {
  draft,
  impact,
  review,
  Service,
  suggest,
  warnings,
  whatCan,
  whoCan,
} from '../../src/insight/index.ts';
import { escapePattern, validatePolicySet } from '../../src/policy/index.ts';
import { BROKER, policy, question, state } from '../policy/arbitraries.ts';
import {
  asked,
  asksAccess,
  conformance,
  generated,
  isSystemTopic,
  NOW,
  names,
  pathOf,
  plain,
  reaches,
  use,
} from './services.ts';

const SCALE = process.env.BEAMGATE_SOAK === '1' ? 8 : 1;

vi.setConfig({ testTimeout: SCALE * 120_000 });

/** These answers are about users, not about one token of theirs, or a proxy's clients. */
function byName(question) {
  return {
    ...question,
    token: undefined,
    forClient: undefined,
    subscription: question.subscription || undefined,
  };
}

function usesOf(questions) {
  return questions
    .filter((it) => it.operation && it.user.trim())
    .map(({ user, operation, resource, subscription, address, targetCluster: cluster }) =>
      use(user, operation, resource, { subscription, address, cluster }),
    );
}

function replay(service, broker, { cluster, ...used }) {
  return service.engine.decide({ ...used, targetCluster: cluster, at: NOW }, broker);
}

describe.each([
  ['conformance cases', conformance()],
  ['generated services', generated(10 * SCALE, 45, 11)],
])('on the %s', (_, cases) => {
  test('who-can lists a user just when `check` can allow them', () => {
    const seen = { allowed: 0, refused: 0, unnamed: 0 };
    for (const { service, broker, questions } of cases) {
      for (const question of questions.map(byName).filter(pathOf)) {
        const { user, tokenGroups, token: _, at: now, ...target } = question;
        const decide = (it) => service.engine.decide(it, broker);
        const uses = [use(user, 'topic.LOOKUP', target.resource)];
        const answer = whoCan(service, target, { broker, now, uses });
        for (const { example, allowed, code, policy } of [...answer.allowed, ...answer.refused]) {
          expect(decide({ ...example, at: now })).toMatchObject({ allowed, code, policy });
        }

        const bare = decide({ ...question, tokenGroups: [] });
        const own = answer.allowed.filter((it) => it.subject === `user:${escapePattern(user)}`);
        if (bare.allowed) expect(own.map((it) => it.policy)).toContain(bare.policy);
        else expect(own.filter((it) => !it.operations && !it.dependsOn[0])).toEqual([]);
        seen[bare.allowed ? 'allowed' : 'refused']++;

        const unprompted = whoCan(service, target, { broker, now });
        if (unprompted.exhaustive && tokenGroups !== 'unknown' && decide(question).allowed) {
          expect(unprompted.allowed.some((it) => names(it.subject, question))).toBe(true);
          seen.unnamed++;
        }
      }
    }
    expect(Math.min(...Object.values(seen)), JSON.stringify(seen)).toBeGreaterThan(10);
  });

  test('in what-can, the last row that covers a resource says what `check` does', () => {
    const seen = { allowed: 0, refused: 0 };
    for (const { service, broker, questions } of cases) {
      for (const question of questions.map(byName).filter(asksAccess)) {
        const { user, tokenGroups, address, at: now } = question;
        if (tokenGroups === 'unknown') continue;
        const decide = (it) => service.engine.decide(it, broker);
        const answer = whatCan(service, { user, tokenGroups, address }, { broker, now });
        for (const { example, allowed, code, policy } of answer.entitlements) {
          expect(decide(asked(example, now))).toMatchObject({ allowed, code, policy });
        }

        const { allowed } = decide(question);
        if (answer.standing) expect(allowed).toBe(answer.standing.allowed);
        if (answer.standing || !answer.exhaustive) continue;
        const row = answer.entitlements
          .filter((it) => !isSystemTopic(question) || it.resource?.split('/').length === 3)
          .findLast((it) => it.access.includes(question.access) && reaches(it, question, broker));
        if (allowed) expect(row?.allowed, JSON.stringify(question)).toBe(true);
        else if (!isSystemTopic(question)) expect(row?.allowed && !row.dependsOn[0]).toBeFalsy();
        seen[allowed ? 'allowed' : 'refused']++;
      }
    }
    expect(Math.min(...Object.values(seen))).toBeGreaterThan(5);
  });

  test("review has what-can's policies, and no recorded use needs what it calls unused", async () => {
    let removed = 0;
    for (const { service, broker, questions } of cases) {
      const uses = usesOf(questions).filter((it) => replay(service, broker, it).allowed);
      const context = { broker, now: NOW, uses };
      // A costly review ends its page early.
      const { access, unused } = await wholeReview(async (page) =>
        review(service, { endingBefore: 0, ...page }, context),
      );
      for (const user of new Set(uses.map((it) => it.user))) {
        const rows = access.filter((it) => it.subject === `user:${escapePattern(user)}`);
        const { entitlements } = whatCan(service, { user }, context);
        // A review also tries the token groups that the user may have, which may give or take more.
        const policiesIn = (some) => some.filter((it) => it.allowed).map((it) => it.policy);
        expect(policiesIn(rows)).toEqual(expect.arrayContaining(policiesIn(entitlements)));
      }

      const idle = new Set(unused.map((it) => it.policy));
      const policies = service.state.policies.filter((it) => !idle.has(it.name));
      const trimmed = new Service({ ...service.state, policies });
      expect(uses.filter((it) => !replay(trimmed, broker, it).allowed)).toEqual([]);
      removed += idle.size;
    }
    expect(removed).toBeGreaterThan(20);
  });

  test('suggested policies are valid, let recorded use through, and none is spare', () => {
    let suggested = 0;
    for (const { service, broker, questions } of cases) {
      const uses = usesOf(questions).filter((it) => replay(service, broker, it).allowed);
      const { policies, uncovered } = suggest(service, {}, { broker, now: NOW, uses });
      expect(validatePolicySet({ policies }).set?.policies).toEqual(policies);
      const refusedUnder = (some) => {
        const only = new Service({ groups: {}, roles: {}, policies: some });
        return uses.filter((it) => !replay(only, broker, it).allowed);
      };
      const refused = refusedUnder(policies);
      const denials = service.state.policies.filter((it) => it.deny);
      const replaced = new Service({
        ...service.state,
        mode: 'enforce',
        policies: [...denials, ...policies],
      });
      const broken = uses.filter((it) => !replay(replaced, broker, it).allowed);
      expect(new Set(broken.map((it) => it.user))).toEqual(new Set(uncovered.map((it) => it.user)));
      for (const spared of policies) {
        const others = policies.filter((it) => it !== spared);
        expect(refusedUnder(others).length, spared.name).toBeGreaterThan(refused.length);
      }
      suggested += policies.length;
    }
    expect(suggested).toBeGreaterThan(10);
  });

  test('each draft alone allows the request that it is for', () => {
    let drafted = 0;
    for (const { service, broker, questions } of cases) {
      for (const question of questions.slice(0, 20)) {
        for (const it of draft(service, question, { broker, now: NOW }).policies) {
          const after = new Service({
            ...service.state,
            policies: [...service.state.policies, it],
          });
          expect(after.engine.decide(question, broker).allowed).toBe(true);
          drafted++;
        }
      }
    }
    expect(drafted).toBeGreaterThan(10);
  });
});

test('no decision cites a policy that is said never to apply', () => {
  let warned = 0;
  for (const { service, broker, questions } of generated(100, 100, 12)) {
    const idle = warnings(service.state, NOW).map(
      ({ path }) => service.state.policies[path[1]].name,
    );
    // No pattern excepts the anonymous role from a deny policy, and a file does not say which role that is.
    const cited = questions
      .filter((it) => it.at >= NOW && it.user !== broker.anonymousUserRole)
      .map((it) => service.engine.decide(it, broker).policy);
    expect(idle.filter((name) => cited.includes(name))).toEqual([]);
    warned += idle.length;
  }
  expect(warned).toBeGreaterThan(20);
});

test('impact shows every answer that a change turns, and only such', () => {
  const edit = fc.oneof(
    fc.oneof(policy('allow'), policy('deny')).map((it) => (set) => ({
      policies: [...set.policies, { name: 'added', ...it }],
    })),
    fc
      .nat()
      .map((n) => (set) => ({ policies: set.policies.toSpliced(n % set.policies.length, 1) })),
    fc.tuple(fc.nat(), policy('allow')).map(([n, it]) => (set) => ({
      policies: set.policies.map((old, at) => (at === n % 8 ? { name: old.name, ...it } : old)),
    })),
    state.map(({ groups }) => () => ({ groups })),
    state.map(({ roles }) => () => ({ roles })),
  );
  const questions = fc
    .sample(question, { seed: 13, numRuns: 12_000 })
    .filter((it) => asksAccess(it) && it.tokenGroups !== 'unknown' && it.at >= NOW)
    .map(byName);
  const uses = usesOf(fc.sample(question, { seed: 14, numRuns: 200 }));
  const seen = { turned: 0, cutOff: 0, inexhaustive: 0 };

  const changes = fc.sample(fc.tuple(state, edit), { seed: 15, numRuns: 24 * SCALE });
  for (const [index, [full, change]] of changes.entries()) {
    const set = { ...full, policies: full.policies.slice(0, 10) };
    const [before, after] = [set, { ...set, ...change(set) }].map(
      (it) => new Service(index % 4 ? plain(it) : it),
    );
    const allows = (service, it) => service.engine.decide(it, BROKER).allowed;
    const answer = impact(before, after, { broker: BROKER, now: NOW, uses });
    for (const [shifts, isGain] of [
      [answer.gains, true],
      [answer.losses, false],
    ]) {
      for (const example of shifts.map((it) => asked(it.example, NOW))) {
        expect([allows(before, example), allows(after, example)]).toEqual([!isGain, isGain]);
      }
    }

    const lost = uses.filter(
      (it) => replay(before, BROKER, it).allowed && !replay(after, BROKER, it).allowed,
    );
    const [told, users] = [answer.cutOff, lost].map((list) => new Set(list.map((it) => it.user)));
    // In mode `overlay`, those whose grant a deny policy may take are listed too.
    const isOverlaid = [set.mode, set.tenantModes?.t].includes('overlay');
    expect(isOverlaid ? new Set([...told].filter((it) => users.has(it))) : told).toEqual(users);
    seen.cutOff += answer.cutOff.length;

    if (!answer.exhaustive) {
      seen.inexhaustive++;
      continue;
    }
    for (const turned of questions.filter((it) => allows(before, it) !== allows(after, it))) {
      const shifts = (allows(after, turned) ? answer.gains : answer.losses).filter(
        (it) =>
          it.subjects.some((subject) => names(subject, turned)) &&
          ((it.access.includes(turned.access) && reaches(it, turned, BROKER)) ||
            (it.access.includes('admin') && reaches(it, {}, BROKER))),
      );
      expect(shifts, JSON.stringify({ index, turned })).not.toEqual([]);
      seen.turned++;
    }
  }
  expect(Math.min(...Object.values(seen)), JSON.stringify(seen)).toBeGreaterThan(5);
});

test('an answer that would take too long stops, and says that it is not exhaustive', () => {
  const range = (length, name) => Array.from({ length }, (_, n) => name(n));
  const wide = {
    name: 'wide',
    allow: ['consume'],
    subjects: ['user:a'],
    resources: ['t/n'],
    subscriptions: range(2000, (n) => `s${n}`),
    addresses: range(2000, (n) => `10.${n >> 8}.${n & 255}.0/25`),
  };
  const service = new Service({ groups: {}, roles: {}, policies: [wide] });
  const answer = whatCan(service, { user: 'a' }, { broker: BROKER, now: NOW });
  expect(answer).toMatchObject({ exhaustive: false, caveats: [{ code: 'cut-short' }] });
});
