package io.beamgate.pulsar.engine;

import java.util.List;
import org.jspecify.annotations.Nullable;

/** What is known about how a client proved its role. */
public sealed interface Credential {
  /** A credential that is not a token, such as a certificate: it carries no groups. */
  Credential OTHER = new Other();

  /** A credential that the broker never saw, as behind a proxy that does not forward it. */
  Credential UNKNOWN = new Unknown();

  /** See {@link #OTHER}. */
  record Other() implements Credential {}

  /** See {@link #UNKNOWN}. */
  record Unknown() implements Credential {}

  /**
   * The client's token. It has groups only if Beamgate verified it for the role being decided; its
   * id and its time can only get the client refused.
   *
   * @param id the SHA-256 of the token's signed part, in lower-case hex
   * @param issuedAt its {@code iat}, in milliseconds since the epoch; without one, before all times
   * @param groups its groups, or null where they are unknown
   */
  record Token(String id, long issuedAt, @Nullable List<String> groups) implements Credential {}
}
