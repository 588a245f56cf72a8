package io.beamgate.pulsar.engine;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A rule that applies to a client. Most decisions need only its name and terms, and so never wait
 * for the rule itself to come from memory.
 */
record Match(String name, Terms terms, Filings filings, int row) {
  boolean denies() {
    return terms.deny;
  }

  /** Which of these access types it speaks of. */
  int among(int types) {
    return terms.access & types;
  }

  List<ResourcePattern> resources() {
    return filings.rule(row).resources;
  }

  /** Where several rules could be cited for a decision, the first by name is. */
  boolean precedes(@Nullable Match other) {
    return other == null || name.compareTo(other.name) < 0;
  }
}
