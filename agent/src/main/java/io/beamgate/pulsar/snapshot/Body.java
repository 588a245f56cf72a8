package io.beamgate.pulsar.snapshot;

import static io.beamgate.pulsar.snapshot.RefusedSnapshotException.require;

import io.beamgate.pulsar.engine.CompiledService;
import io.beamgate.pulsar.engine.Directory;
import io.beamgate.pulsar.engine.Engine;
import io.beamgate.pulsar.engine.PolicyIndex;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A snapshot's parts, and the engine made of them. Only what differs from the snapshot before is
 * indexed anew: nothing for a revocation, and no policy for a change of membership.
 */
final class Body {
  final List<Part> parts;
  final Engine engine;

  private final PolicyIndex policyIndex;
  private final Directory directory;

  Body(List<Part> parts, @Nullable Body before) throws RefusedSnapshotException {
    this.parts = parts;
    if (before != null && hasSame(part -> part.policies, before)) {
      policyIndex = before.policyIndex;
      directory = hasSame(part -> part.subjects, before) ? before.directory : newDirectory();
    } else {
      policyIndex = new PolicyIndex(all(part -> part.policies));
      directory = newDirectory();
    }
    List<CompiledService> rules =
        parts.stream().flatMap(part -> Stream.ofNullable(part.rules)).toList();
    require(rules.size() == 1, "it is damaged: it has `rules` %d times".formatted(rules.size()));
    engine = new Engine(rules.get(0), policyIndex, directory);
  }

  private Directory newDirectory() {
    return new Directory(all(part -> part.subjects), policyIndex);
  }

  private <T> List<T> all(Function<Part, List<T>> kind) {
    var all = new ArrayList<T>();
    parts.forEach(part -> all.addAll(kind.apply(part)));
    return all;
  }

  private boolean hasSame(Function<Part, List<?>> kind, Body other) {
    return digestsWith(kind).equals(other.digestsWith(kind));
  }

  private List<String> digestsWith(Function<Part, List<?>> kind) {
    return parts.stream().filter(it -> !kind.apply(it).isEmpty()).map(it -> it.digest).toList();
  }
}
