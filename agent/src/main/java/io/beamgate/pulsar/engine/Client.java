package io.beamgate.pulsar.engine;

import java.net.InetAddress;
import org.jspecify.annotations.Nullable;

/** Who is asking, from where and when. */
final class Client {
  final String user;
  final @Nullable InetAddress address;
  final long at;

  /** The subjects that it surely is. Only these open anything. */
  final int[] surely;

  /** Those, and the subjects that it cannot be shown not to be. All of these close. */
  final int[] possibly;

  /** A bit for each of those, by its number modulo 64. */
  private final long sieve;

  Client(Request request, long at, int[] surely, int[] possibly) {
    this.user = request.user();
    this.address = request.address();
    this.at = at;
    this.surely = surely;
    this.possibly = possibly;
    long bits = 0;
    for (int subject : possibly) {
      bits |= 1L << subject;
    }
    this.sieve = bits;
  }

  boolean mayBe(int subject) {
    if ((sieve & 1L << subject) == 0) {
      return false;
    }
    for (int possible : possibly) {
      if (possible == subject) {
        return true;
      }
    }
    return false;
  }

  /** Whether it is known to be surely all that it possibly is. */
  boolean isCertain() {
    return surely == possibly;
  }
}
