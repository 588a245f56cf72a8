package io.beamgate.pulsar.snapshot;

import io.beamgate.pulsar.engine.Engine;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A verified snapshot, ready to decide from. */
public final class Snapshot {
  /**
   * Which snapshot this is.
   *
   * @param certifiedAt when the root key certified the key that signed it
   */
  public record Version(long revision, long issuedAt, long certifiedAt) {
    /** The revision does not count, because a restore from backup takes it back. */
    boolean isOlderThan(Version other) {
      return issuedAt < other.issuedAt || certifiedAt < other.certifiedAt;
    }
  }

  private final Head head;
  private final @Nullable Body body;

  Snapshot(Head head, @Nullable Body body) {
    this.head = head;
    this.body = body;
  }

  public String service() {
    return head.service();
  }

  public Version version() {
    return head.version();
  }

  /** Null if the service is not of type {@code pulsar}, so that it allows nothing here. */
  public @Nullable Engine engine() {
    return body == null ? null : body.engine;
  }

  Head.Certificate certificate() {
    return head.certificate();
  }

  @Nullable Body body() {
    return body;
  }

  /** Those of the parts that the server need not send again. */
  List<String> digests() {
    return parts().map(part -> part.digest).toList();
  }

  /** The snapshot as the server wrote it. */
  List<String> lines() {
    return Stream.concat(Stream.of(head.line()), parts().map(part -> part.line)).toList();
  }

  private Stream<Part> parts() {
    return body == null ? Stream.empty() : body.parts.stream();
  }
}
