package io.beamgate.pulsar.engine;

import io.beamgate.pulsar.engine.Rules.Demand;
import io.beamgate.pulsar.engine.Rules.Opening;
import java.util.Comparator;
import java.util.List;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Weighs a client's allowances against its denials, over one tree of names. Its verdict is the
 * allowance that grants, the denial that refuses, or null for silence.
 */
final class Judge {
  private final RuleIndex index;
  private final List<ResourcePattern> systemTopics;

  Judge(RuleIndex index, List<List<String>> systemTopics) {
    this.index = index;
    this.systemTopics = systemTopics.stream().map(ResourcePattern::of).toList();
  }

  @Nullable Rule decide(
      Demand demand, Resource resource, @Nullable String subscription, Client client) {
    Opening open = demand.open();
    if (open != null && isTopic(open.topic(), resource)) {
      Rule verdict = anythingInside(open.to(), Resource.NONE, client);
      if (verdict != null && !verdict.deny) {
        return verdict;
      }
    }
    return switch (demand.reach()) {
      case NAMED ->
          weigh(
              demand.needs(),
              resource,
              client,
              rule -> rule.namesSubscription(subscription, client.user));
      case ANY_SUBSCRIPTION -> anySubscription(demand.needs(), resource, client);
      case ANYTHING_INSIDE -> anythingInside(demand.needs(), resource, client);
      case EVERYTHING_INSIDE -> everythingInside(demand, resource, client);
    };
  }

  private static boolean isTopic(List<String> path, Resource resource) {
    return path.get(2).equals(resource.topic())
        && path.get(1).equals(resource.namespace())
        && path.get(0).equals(resource.tenant());
  }

  private @Nullable Rule anySubscription(int needs, Resource resource, Client client) {
    return weigh(needs, resource, client, rule -> !rule.deny || !rule.isLimitedToSubscriptions());
  }

  /** A denial is cited only where it mattered, or where it leaves no sufficient type to allow. */
  private @Nullable Rule weigh(
      int needs, Resource resource, Client client, Predicate<Rule> fitsSubscription) {
    List<Rule> rules = index.covering(resource, client);
    int allowed = 0;
    int denied = 0;
    int kept = 0;
    for (int at = 0; at < rules.size(); at++) {
      Rule rule = rules.get(at);
      if ((rule.access & needs) == 0
          || !fitsSubscription.test(rule)
          || rule.exceptsResource(resource, client.user)
          || (!rule.deny && isBarredFromSystemTopic(rule, resource, client.user))) {
        continue;
      }
      rules.set(kept++, rule);
      denied |= rule.deny ? rule.access & needs : 0;
      allowed |= rule.deny ? 0 : rule.access & needs;
    }

    int granted = allowed & ~denied;
    int decisive = granted != 0 ? granted : allowed != 0 ? allowed : denied == needs ? needs : 0;
    return first(
        rules.subList(0, kept),
        rule -> rule.deny == (granted == 0) && (rule.access & decisive) != 0);
  }

  private boolean isBarredFromSystemTopic(Rule allowance, Resource resource, String user) {
    for (ResourcePattern systemTopic : systemTopics) {
      if (systemTopic.covers(resource, user)) {
        return allowance.resources.stream().noneMatch(it -> it.spellsOut(resource, user));
      }
    }
    return false;
  }

  /** Tries a sample topic from each allowance, and from each hole in a denial. */
  private @Nullable Rule anythingInside(int needs, Resource scope, Client client) {
    List<Rule> rules = index.all(client);
    rules.removeIf(rule -> (rule.access & needs) == 0 || openings(rule, scope, client).isEmpty());
    rules.sort(Comparator.comparing(rule -> rule.name));

    Rule denial = null;
    for (Rule rule : rules) {
      for (ResourcePattern opening : openings(rule, scope, client)) {
        Rule verdict = anySubscription(needs, opening.sampleTopicIn(scope, client.user), client);
        if (verdict != null && !verdict.deny) {
          return verdict;
        }
        denial = denial != null ? denial : verdict;
      }
    }
    return denial;
  }

  private static List<ResourcePattern> openings(Rule rule, Resource scope, Client client) {
    return (rule.deny ? rule.exceptResources : rule.resources)
        .stream().filter(resource -> resource.touches(scope, client.user)).toList();
  }

  private @Nullable Rule everythingInside(Demand demand, Resource scope, Client client) {
    Predicate<ResourcePattern> touchesScope = resource -> resource.touches(scope, client.user);
    Predicate<ResourcePattern> spansScope = resource -> resource.spans(scope, client.user);
    Predicate<Rule> blocks =
        rule ->
            rule.deny
                && (rule.access & (demand.needs() | demand.blockedBy())) != 0
                && rule.resources.stream().anyMatch(touchesScope)
                && rule.exceptResources.stream().noneMatch(spansScope);
    Predicate<Rule> grants =
        rule ->
            !rule.deny
                && (rule.access & demand.needs()) != 0
                && !rule.isLimitedToSubscriptions()
                && rule.resources.stream().anyMatch(spansScope)
                && rule.exceptResources.stream().noneMatch(touchesScope)
                && !isBarredFromSystemTopic(rule, scope, client.user);
    List<Rule> rules = index.all(client);
    Rule denial = first(rules, blocks);
    return denial != null ? denial : first(rules, grants);
  }

  private static @Nullable Rule first(List<Rule> rules, Predicate<Rule> qualifies) {
    Rule best = null;
    for (Rule rule : rules) {
      if (qualifies.test(rule) && rule.precedes(best)) {
        best = rule;
      }
    }
    return best;
  }
}
