package io.beamgate.pulsar.engine;

import static java.util.Objects.requireNonNull;

import com.github.benmanes.caffeine.cache.Interner;
import java.util.List;

/** A policy, ready to be indexed: whom it is about, where, and on what {@link PolicyConditions}. */
public final class IndexedPolicy {
  private static final Interner<String> SUBJECTS = Interner.newWeakInterner();

  final String name;
  final boolean disabled;
  final boolean onClusters;
  final List<String> subjects;

  /** Its resources or, as resources of one level, its clusters. */
  final List<ResourcePattern> resources;

  final PolicyConditions conditions;

  /** Throws a {@link RuntimeException} if the policy is incomplete. */
  public IndexedPolicy(CompiledService.CompiledPolicy policy) {
    List<String> clusters = policy.clusters();
    this.name = requireNonNull(policy.name(), "name");
    this.disabled = policy.disabled();
    this.onClusters = clusters != null;
    this.subjects = policy.subjects().stream().map(SUBJECTS::intern).toList();
    this.resources =
        ResourcePattern.all(
            clusters == null ? policy.resources() : clusters.stream().map(List::of).toList());
    this.conditions = PolicyConditions.of(policy);
  }
}
