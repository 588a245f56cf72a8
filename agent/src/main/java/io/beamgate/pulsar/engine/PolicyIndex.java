package io.beamgate.pulsar.engine;

import java.util.ArrayList;
import java.util.List;
import java.util.NavigableSet;
import java.util.TreeSet;

/** A service's policies, indexed. It serves one snapshot after another until a policy changes. */
public final class PolicyIndex {
  final SubjectNumbers subjects = new SubjectNumbers();
  final ResourceIndex clusters;
  final ResourceIndex resources;

  /** When policies start or end. */
  private final NavigableSet<Long> changes = new TreeSet<>();

  public PolicyIndex(List<IndexedPolicy> policies) {
    var onClusters = new ArrayList<IndexedPolicy>();
    var onResources = new ArrayList<IndexedPolicy>(policies.size());
    for (IndexedPolicy policy : policies) {
      if (!policy.disabled) {
        (policy.onClusters ? onClusters : onResources).add(policy);
        if (policy.conditions.from != Long.MIN_VALUE || policy.conditions.until != Long.MAX_VALUE) {
          changes.addAll(List.of(policy.conditions.from, policy.conditions.until));
        }
      }
    }
    clusters = new ResourceIndex(onClusters, subjects);
    resources = new ResourceIndex(onResources, subjects);
  }

  long nextChange(long now) {
    Long next = changes.higher(now);
    return next == null ? Long.MAX_VALUE : next;
  }
}
