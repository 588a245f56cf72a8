package io.beamgate.pulsar.engine;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A policy that applies to a client. Most decisions need only its name and conditions, and so never
 * wait for the policy itself to come from memory.
 */
record Match(String name, PolicyConditions conditions, IndexRows rows, int row) {
  boolean denies() {
    return conditions.deny;
  }

  /** Which of these access types it speaks of. */
  int among(int types) {
    return conditions.access & types;
  }

  List<ResourcePattern> resources() {
    return rows.policy(row).resources;
  }

  /** Where several policies could be cited for a decision, the first by name is. */
  boolean precedes(@Nullable Match other) {
    return other == null || name.compareTo(other.name) < 0;
  }
}
