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
  private final ResourcePattern[] systemTopics;

  Judge(RuleIndex index, List<List<String>> systemTopics) {
    this.index = index;
    this.systemTopics = ResourcePattern.all(systemTopics).toArray(ResourcePattern[]::new);
  }

  @Nullable Match decide(
      Demand demand, Resource resource, @Nullable String subscription, Client client) {
    Opening open = demand.open();
    if (open != null && isTopic(open.topic(), resource)) {
      Match verdict = anythingInside(open.to(), Resource.NONE, client);
      if (verdict != null && !verdict.denies()) {
        return verdict;
      }
    }
    return switch (demand.reach()) {
      case NAMED ->
          weigh(
              demand.needs(),
              resource,
              client,
              terms -> terms.nameSubscription(subscription, client.user));
      case ANY_SUBSCRIPTION -> anySubscription(demand.needs(), resource, client);
      case ANYTHING_INSIDE -> anythingInside(demand.needs(), resource, client);
      case EVERYTHING_INSIDE -> everythingInside(demand, resource, client);
    };
  }

  /** Whether any rule applies to the client, wherever its resources are. */
  boolean knows(Client client) {
    return !index.all(client).isEmpty();
  }

  private static boolean isTopic(List<String> path, Resource resource) {
    return path.get(2).equals(resource.topic())
        && path.get(1).equals(resource.namespace())
        && path.get(0).equals(resource.tenant());
  }

  private @Nullable Match anySubscription(int needs, Resource resource, Client client) {
    return weigh(needs, resource, client, terms -> !terms.deny || !terms.limitSubscriptions());
  }

  /** A denial is cited only where it mattered, or where it leaves no sufficient type to allow. */
  private @Nullable Match weigh(
      int needs, Resource resource, Client client, Predicate<Terms> fitsSubscription) {
    List<Match> rules = index.covering(resource, client);
    int allowed = 0;
    int denied = 0;
    int kept = 0;
    for (int at = 0; at < rules.size(); at++) {
      Match rule = rules.get(at);
      if (rule.among(needs) == 0
          || !fitsSubscription.test(rule.terms())
          || rule.terms().exceptResource(resource, client.user)
          || (!rule.denies() && isBarredFromSystemTopic(rule, resource, client.user))) {
        continue;
      }
      rules.set(kept++, rule);
      denied |= rule.denies() ? rule.among(needs) : 0;
      allowed |= rule.denies() ? 0 : rule.among(needs);
    }

    int granted = allowed & ~denied;
    int decisive = granted != 0 ? granted : allowed != 0 ? allowed : denied == needs ? needs : 0;
    Match cited = null;
    for (int at = 0; at < kept; at++) {
      Match rule = rules.get(at);
      if (rule.denies() == (granted == 0) && rule.among(decisive) != 0 && rule.precedes(cited)) {
        cited = rule;
      }
    }
    return cited;
  }

  private boolean isBarredFromSystemTopic(Match allowance, Resource resource, String user) {
    for (ResourcePattern systemTopic : systemTopics) {
      if (systemTopic.covers(resource, user)) {
        return allowance.resources().stream().noneMatch(it -> it.spellsOut(resource, user));
      }
    }
    return false;
  }

  /** Tries a sample topic from each allowance, and from each hole in a denial. */
  private @Nullable Match anythingInside(int needs, Resource scope, Client client) {
    List<Match> rules = index.all(client);
    rules.removeIf(it -> it.among(needs) == 0 || openings(it, scope, client).isEmpty());
    rules.sort(Comparator.comparing(Match::name));

    Match denial = null;
    for (Match rule : rules) {
      for (ResourcePattern opening : openings(rule, scope, client)) {
        Match verdict = anySubscription(needs, opening.sampleTopicIn(scope, client.user), client);
        if (verdict != null && !verdict.denies()) {
          return verdict;
        }
        denial = denial != null ? denial : verdict;
      }
    }
    return denial;
  }

  private static List<ResourcePattern> openings(Match rule, Resource scope, Client client) {
    return (rule.denies() ? rule.terms().exceptResources : rule.resources())
        .stream().filter(resource -> resource.touches(scope, client.user)).toList();
  }

  private @Nullable Match everythingInside(Demand demand, Resource scope, Client client) {
    Predicate<ResourcePattern> touchesScope = resource -> resource.touches(scope, client.user);
    Predicate<ResourcePattern> spansScope = resource -> resource.spans(scope, client.user);
    Predicate<Match> blocks =
        rule ->
            rule.denies()
                && rule.among(demand.needs() | demand.blockedBy()) != 0
                && rule.resources().stream().anyMatch(touchesScope)
                && rule.terms().exceptResources.stream().noneMatch(spansScope);
    Predicate<Match> grants =
        rule ->
            !rule.denies()
                && rule.among(demand.needs()) != 0
                && !rule.terms().limitSubscriptions()
                && rule.resources().stream().anyMatch(spansScope)
                && rule.terms().exceptResources.stream().noneMatch(touchesScope)
                && !isBarredFromSystemTopic(rule, scope, client.user);
    List<Match> rules = index.all(client);
    Match denial = first(rules, blocks);
    return denial != null ? denial : first(rules, grants);
  }

  private static @Nullable Match first(List<Match> rules, Predicate<Match> qualifies) {
    Match best = null;
    for (Match rule : rules) {
      if (rule.precedes(best) && qualifies.test(rule)) {
        best = rule;
      }
    }
    return best;
  }
}
