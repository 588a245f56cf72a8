package io.beamgate.pulsar.engine;

import java.net.InetAddress;
import org.jspecify.annotations.Nullable;

/** Who is asking, from where and when. */
final class Principal {
  final String user;
  final @Nullable InetAddress address;
  final long at;

  /** The subjects that it surely is. Only these open anything. */
  final int[] surely;

  /** Those, and the subjects that it cannot be shown not to be. All of these close. */
  final int[] possibly;

  Principal(Request request, long at, int[] surely, int[] possibly) {
    this.user = request.user();
    this.address = request.address();
    this.at = at;
    this.surely = surely;
    this.possibly = possibly;
  }

  boolean mayBe(int subject) {
    boolean found = false;
    for (int possible : possibly) {
      found |= possible == subject;
    }
    return found;
  }

  /** Whether it is known to be surely all that it possibly is. */
  boolean isCertain() {
    return surely == possibly;
  }
}
