package io.beamgate.pulsar.engine;

import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Tells whether a client is revoked. A token that cannot be seen may be the revoked one. */
final class Revocations {
  private final Set<String> users = new HashSet<>();
  private final Set<String> tokens = new HashSet<>();
  private final Set<String> tokenHolders = new HashSet<>();
  private final Map<String, Long> issuedBefore = new HashMap<>();

  Revocations(List<CompiledService.Revocation> revocations) {
    for (CompiledService.Revocation revocation : revocations) {
      String user = revocation.user();
      if (revocation.token() != null) {
        tokens.add(revocation.token());
      }
      if (user == null) {
        continue;
      }
      if (revocation.before() != null) {
        issuedBefore.merge(user, revocation.before(), Math::max);
      }
      (revocation.token() == null && revocation.before() == null ? users : tokenHolders).add(user);
    }
  }

  boolean stops(String user, Credential credential) {
    if (users.contains(user)) {
      return true;
    }
    if (credential instanceof Credential.Token token) {
      return tokens.contains(token.id())
          || token.issuedAt() < issuedBefore.getOrDefault(user, Long.MIN_VALUE);
    }
    return credential instanceof Credential.Unknown && tokenHolders.contains(user);
  }
}
