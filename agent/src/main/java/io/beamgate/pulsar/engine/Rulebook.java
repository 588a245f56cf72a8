package io.beamgate.pulsar.engine;

import java.util.ArrayList;
import java.util.List;
import java.util.NavigableSet;
import java.util.TreeSet;

/** A service's policies, indexed. It serves one snapshot after another until a policy changes. */
public final class Rulebook {
  final SubjectNumbers subjects = new SubjectNumbers();
  final RuleIndex clusters;
  final RuleIndex resources;

  /** When policies start or end. */
  private final NavigableSet<Long> changes = new TreeSet<>();

  public Rulebook(List<Rule> rules) {
    var onClusters = new ArrayList<Rule>();
    var onResources = new ArrayList<Rule>(rules.size());
    for (Rule rule : rules) {
      if (!rule.disabled) {
        (rule.onClusters ? onClusters : onResources).add(rule);
        if (rule.terms.from != Long.MIN_VALUE || rule.terms.until != Long.MAX_VALUE) {
          changes.addAll(List.of(rule.terms.from, rule.terms.until));
        }
      }
    }
    clusters = new RuleIndex(onClusters, subjects);
    resources = new RuleIndex(onResources, subjects);
  }

  long nextChange(long now) {
    Long next = changes.higher(now);
    return next == null ? Long.MAX_VALUE : next;
  }
}
