package io.beamgate.pulsar.oidc;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import io.beamgate.pulsar.engine.Credential;
import java.util.Base64;
import java.util.List;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Reads the tokens that another provider verifies, such as Pulsar's static ones, so that they can
 * be revoked. Nothing here is verified, so nothing that could grant access is read.
 */
final class ForeignTokens {
  /**
   * Some of Pulsar's releases ignore these around a token's parts, so they must not alter its id.
   */
  private static final Pattern SPACE = Pattern.compile("\\p{javaWhitespace}+");

  /** By identity: a binary connection gives the same string each time, and frees it at its end. */
  private static final Cache<String, Credential> READ =
      Caffeine.newBuilder().weakKeys().executor(Runnable::run).build();

  private ForeignTokens() {}

  /** {@link Credential#OTHER} for what is not a JSON Web Token. */
  static Credential read(@Nullable String token) {
    return token == null || token.indexOf('.') < 0
        ? Credential.OTHER
        : READ.get(token, ForeignTokens::parse);
  }

  private static Credential parse(String token) {
    String[] parts = SPACE.matcher(token).replaceAll("").split("\\.", -1);
    // A password may have two dots too, and its hash must not reach the audit trail.
    if (parts.length < 3 || member(parts[0], "alg") == null) {
      return Credential.OTHER;
    }
    JsonNode iat = member(parts[1], "iat");
    long issuedAt = iat != null && iat.isNumber() ? (long) (iat.asDouble() * 1000) : Long.MIN_VALUE;
    return new Credential.Token(
        Jwt.idOf((parts[0] + "." + parts[1]).getBytes(UTF_8)), issuedAt, List.of());
  }

  private static @Nullable JsonNode member(String part, String name) {
    try {
      return Json.object(Base64.getUrlDecoder().decode(part)).map(it -> it.get(name)).orElse(null);
    } catch (IllegalArgumentException notBase64) {
      return null;
    }
  }
}
