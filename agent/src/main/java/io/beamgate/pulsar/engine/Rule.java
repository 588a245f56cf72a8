package io.beamgate.pulsar.engine;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import com.github.benmanes.caffeine.cache.Interner;
import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * A policy, ready to be matched. What is unknown resolves toward refusal: it fails an allowance and
 * satisfies a denial, and inside {@code except} the other way round.
 */
public final class Rule {
  private static final Interner<String> SUBJECTS = Interner.newWeakInterner();

  final String name;
  final boolean deny;
  final boolean disabled;
  final boolean onClusters;
  final int access;
  final List<String> subjects;
  final List<String> exceptSubjects;

  /** Its resources or, as resources of one level, its clusters. */
  final List<ResourcePattern> resources;

  final List<ResourcePattern> exceptResources;
  final long from;
  final long until;

  private final List<Pattern> subscriptions;
  private final List<AddressRange> addresses;
  private final List<AddressRange> exceptAddresses;

  /** Throws a {@link RuntimeException} if the policy is incomplete. */
  public Rule(Rules.Policy policy) {
    this.name = requireNonNull(policy.name(), "name");
    this.deny = policy.deny();
    this.disabled = policy.disabled();
    this.onClusters = policy.clusters() != null;
    this.access = policy.access();
    this.subjects = map(requireNonNull(policy.subjects(), "subjects"), SUBJECTS::intern);
    this.exceptSubjects = map(policy.exceptSubjects(), SUBJECTS::intern);
    this.resources =
        policy.clusters() != null
            ? map(policy.clusters(), cluster -> ResourcePattern.of(List.of(cluster)))
            : map(policy.resources(), ResourcePattern::of);
    this.exceptResources = map(policy.exceptResources(), ResourcePattern::of);
    this.subscriptions = map(policy.subscriptions(), Pattern::shared);
    this.from = requireNonNullElse(policy.from(), Long.MIN_VALUE);
    this.until = requireNonNullElse(policy.until(), Long.MAX_VALUE);
    this.addresses = map(policy.addresses(), AddressRange::new);
    this.exceptAddresses = map(policy.exceptAddresses(), AddressRange::new);
  }

  /** Whether it holds at the client's time and address. */
  boolean admits(Client client) {
    return from <= client.at
        && client.at < until
        && (addresses.isEmpty() || isIn(addresses, client, deny))
        && (exceptAddresses.isEmpty() || !isIn(exceptAddresses, client, !deny));
  }

  /** Where several rules could be cited for a decision, the first by name is. */
  boolean precedes(@Nullable Rule other) {
    return other == null || name.compareTo(other.name) < 0;
  }

  boolean isLimitedToSubscriptions() {
    return !subscriptions.isEmpty();
  }

  /** Whether it speaks of this subscription or, given null, to a call that may touch them all. */
  boolean namesSubscription(@Nullable String subscription, String user) {
    if (subscription == null || subscriptions.isEmpty()) {
      return deny || subscriptions.isEmpty();
    }
    for (Pattern pattern : subscriptions) {
      if (pattern.matches(subscription, user)) {
        return true;
      }
    }
    return false;
  }

  boolean exceptsResource(Resource resource, String user) {
    for (ResourcePattern exception : exceptResources) {
      if (exception.covers(resource, user)) {
        return true;
      }
    }
    return false;
  }

  private static boolean isIn(List<AddressRange> ranges, Client client, boolean ifUnknown) {
    if (client.address == null) {
      return ifUnknown;
    }
    byte[] address = client.address.getAddress();
    for (AddressRange range : ranges) {
      if (range.contains(address)) {
        return true;
      }
    }
    return false;
  }

  /** Most lists have one item, for which a stream would cost more than the work. */
  private static <A, B> List<B> map(@Nullable List<A> items, Function<A, B> convert) {
    if (items == null) {
      return List.of();
    }
    return items.size() == 1
        ? List.of(convert.apply(items.get(0)))
        : items.stream().map(convert).toList();
  }
}
