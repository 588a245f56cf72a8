package io.beamgate.pulsar.engine;

import io.beamgate.pulsar.engine.CompiledService.Demand;
import io.beamgate.pulsar.engine.CompiledService.Opening;
import java.util.Comparator;
import java.util.List;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Weighs a client's allow policies against its deny policies, over one tree of names. Its verdict
 * is the allow policy that grants, the deny policy that refuses, or null if none does.
 */
final class Evaluator {
  private final ResourceIndex index;
  private final ResourcePattern[] systemTopics;

  Evaluator(ResourceIndex index, List<List<String>> systemTopics) {
    this.index = index;
    this.systemTopics = ResourcePattern.all(systemTopics).toArray(ResourcePattern[]::new);
  }

  @Nullable Match decide(
      Demand demand, Resource resource, @Nullable String subscription, Principal client) {
    Opening open = demand.open();
    if (open != null && isTopic(open.topic(), resource)) {
      Match deciding = anythingInside(open.to(), Resource.NONE, client);
      if (deciding != null && !deciding.denies()) {
        return deciding;
      }
    }
    return switch (demand.reach()) {
      case NAMED ->
          weigh(
              demand.needs(),
              resource,
              client,
              conditions -> conditions.nameSubscription(subscription, client.user));
      case ANY_SUBSCRIPTION -> anySubscription(demand.needs(), resource, client);
      case ANYTHING_INSIDE -> anythingInside(demand.needs(), resource, client);
      case EVERYTHING_INSIDE -> everythingInside(demand, resource, client);
    };
  }

  /** The same in the tree of clusters, where few clients have any policy and none has many. */
  @Nullable Match decideOnCluster(Demand demand, String cluster, Principal client) {
    List<Match> matches = index.all(client);
    if (matches.isEmpty()) {
      return null;
    }
    Resource resource = Resource.tenant(cluster);
    matches.removeIf(
        match -> match.resources().stream().noneMatch(it -> it.covers(resource, client.user)));
    return weigh(matches, demand.needs());
  }

  private static boolean isTopic(List<String> path, Resource resource) {
    return path.get(2).equals(resource.topic())
        && path.get(1).equals(resource.namespace())
        && path.get(0).equals(resource.tenant());
  }

  private @Nullable Match anySubscription(int needs, Resource resource, Principal client) {
    return weigh(
        needs,
        resource,
        client,
        conditions -> !conditions.deny || !conditions.limitSubscriptions());
  }

  private @Nullable Match weigh(
      int needs,
      Resource resource,
      Principal client,
      Predicate<PolicyConditions> fitsSubscription) {
    List<Match> matches = index.covering(resource, client);
    matches.removeIf(
        match ->
            !fitsSubscription.test(match.conditions())
                || match.conditions().exceptResource(resource, client.user)
                || (!match.denies() && isBarredFromSystemTopic(match, resource, client.user)));
    return weigh(matches, needs);
  }

  /** Cites a deny policy only where it mattered, or where it leaves no sufficient type to allow. */
  private static @Nullable Match weigh(List<Match> matches, int needs) {
    int allowed = 0;
    int denied = 0;
    for (Match match : matches) {
      denied |= match.denies() ? match.among(needs) : 0;
      allowed |= match.denies() ? 0 : match.among(needs);
    }

    int granted = allowed & ~denied;
    int decisive = granted != 0 ? granted : allowed != 0 ? allowed : denied == needs ? needs : 0;
    return first(matches, match -> match.denies() == (granted == 0) && match.among(decisive) != 0);
  }

  private boolean isBarredFromSystemTopic(Match allowance, Resource resource, String user) {
    for (ResourcePattern systemTopic : systemTopics) {
      if (systemTopic.covers(resource, user)) {
        return allowance.resources().stream().noneMatch(it -> it.spellsOut(resource, user));
      }
    }
    return false;
  }

  /** Tries a sample topic from each allow policy, and from each hole in a deny policy. */
  private @Nullable Match anythingInside(int needs, Resource scope, Principal client) {
    List<Match> matches = index.all(client);
    matches.removeIf(it -> it.among(needs) == 0 || openings(it, scope, client).isEmpty());
    matches.sort(Comparator.comparing(Match::name));

    Match denial = null;
    for (Match match : matches) {
      for (ResourcePattern opening : openings(match, scope, client)) {
        Match deciding = anySubscription(needs, opening.sampleTopicIn(scope, client.user), client);
        if (deciding != null && !deciding.denies()) {
          return deciding;
        }
        denial = denial != null ? denial : deciding;
      }
    }
    return denial;
  }

  private static List<ResourcePattern> openings(Match match, Resource scope, Principal client) {
    return (match.denies() ? match.conditions().exceptResources : match.resources())
        .stream().filter(resource -> resource.touches(scope, client.user)).toList();
  }

  private @Nullable Match everythingInside(Demand demand, Resource scope, Principal client) {
    Predicate<ResourcePattern> touchesScope = resource -> resource.touches(scope, client.user);
    Predicate<ResourcePattern> spansScope = resource -> resource.spans(scope, client.user);
    Predicate<Match> blocks =
        match ->
            match.denies()
                && match.among(demand.needs() | demand.blockedBy()) != 0
                && match.resources().stream().anyMatch(touchesScope)
                && match.conditions().exceptResources.stream().noneMatch(spansScope);
    Predicate<Match> grants =
        match ->
            !match.denies()
                && match.among(demand.needs()) != 0
                && !match.conditions().limitSubscriptions()
                && match.resources().stream().anyMatch(spansScope)
                && match.conditions().exceptResources.stream().noneMatch(touchesScope)
                && !isBarredFromSystemTopic(match, scope, client.user);
    List<Match> matches = index.all(client);
    Match denial = first(matches, blocks);
    return denial != null ? denial : first(matches, grants);
  }

  private static @Nullable Match first(List<Match> matches, Predicate<Match> qualifies) {
    Match best = null;
    for (Match match : matches) {
      if (match.precedes(best) && qualifies.test(match)) {
        best = match;
      }
    }
    return best;
  }
}
