package io.beamgate.pulsar.engine;

import java.util.List;
import org.jspecify.annotations.Nullable;

/** A resource as a policy names it: a pattern for each level that it goes down to. */
record ResourcePattern(Pattern tenant, @Nullable Pattern namespace, @Nullable Pattern topic) {

  static List<ResourcePattern> all(@Nullable List<List<String>> resources) {
    return resources == null ? List.of() : resources.stream().map(ResourcePattern::of).toList();
  }

  private static ResourcePattern of(List<String> parts) {
    return new ResourcePattern(
        Pattern.shared(parts.get(0)),
        parts.size() > 1 ? Pattern.shared(parts.get(1)) : null,
        parts.size() > 2 ? Pattern.shared(parts.get(2)) : null);
  }

  /** Whether the two agree on the levels that both have: one lies within the other. */
  boolean touches(Resource resource, String user) {
    return agree(tenant, resource.tenant(), user)
        && agree(namespace, resource.namespace(), user)
        && agree(topic, resource.topic(), user);
  }

  /** Whether the resource is this one, or lies within it. */
  boolean covers(Resource resource, String user) {
    int depth = topic != null ? 3 : namespace != null ? 2 : 1;
    return depth <= resource.depth() && touches(resource, user);
  }

  /** Whether this covers the resource, or everything in it, as {@code tenant/namespace/*} does. */
  boolean spans(Resource resource, String user) {
    return touches(resource, user)
        && (namespace == null || resource.namespace() != null || namespace.matchesAll())
        && (topic == null || resource.topic() != null || topic.matchesAll());
  }

  /** Whether this names the topic letter for letter. */
  boolean spellsOut(Resource resource, String user) {
    return topic != null && topic.literal != null && covers(resource, user);
  }

  /** A topic within both this and a scope that it touches. */
  Resource sampleTopicIn(Resource scope, String user) {
    return Resource.topic(
        sample(scope.tenant(), tenant, user),
        sample(scope.namespace(), namespace, user),
        sample(scope.topic(), topic, user));
  }

  private static boolean agree(@Nullable Pattern pattern, @Nullable String name, String user) {
    return pattern == null || name == null || pattern.matches(name, user);
  }

  private static String sample(@Nullable String given, @Nullable Pattern pattern, String user) {
    return given != null ? given : pattern != null ? pattern.sample(user) : Pattern.ANY_NAME;
  }
}
