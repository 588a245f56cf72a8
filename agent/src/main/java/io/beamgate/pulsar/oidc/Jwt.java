package io.beamgate.pulsar.oidc;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import io.beamgate.pulsar.oidc.Rejection.Origin;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.Base64;
import java.util.HexFormat;

/** A token taken apart. Nothing in it is trusted yet. */
final class Jwt {
  static final int MAX_LENGTH = 65_536;

  final JsonNode header;
  final JsonNode claims;
  final byte[] signedPart;
  final byte[] signature;

  private Jwt(String[] parts) {
    header = object(parts[0], "header");
    claims = object(parts[1], "payload");
    signature = bytes(parts[2]);
    signedPart = (parts[0] + "." + parts[1]).getBytes(UTF_8);
  }

  static Jwt decode(String token) {
    if (token.length() > MAX_LENGTH) {
      throw malformed("the token is longer than " + MAX_LENGTH + " characters");
    }
    String[] parts = token.split("\\.", 4);
    if (parts.length != 3 || token.indexOf('=') >= 0) {
      throw notCompact();
    }
    return new Jwt(parts);
  }

  /** Leaves the signature out, since a signature can be altered and stay valid. */
  String id() {
    return idOf(signedPart);
  }

  static String idOf(byte[] signedPart) {
    return HexFormat.of().formatHex(sha256(signedPart));
  }

  static byte[] sha256(byte[] bytes) {
    try {
      return MessageDigest.getInstance("SHA-256").digest(bytes);
    } catch (NoSuchAlgorithmException e) {
      throw new IllegalStateException(e);
    }
  }

  private static JsonNode object(String part, String name) {
    return Json.object(bytes(part))
        .orElseThrow(() -> malformed("the token's " + name + " is not a JSON object"));
  }

  private static byte[] bytes(String part) {
    try {
      return Base64.getUrlDecoder().decode(part);
    } catch (IllegalArgumentException e) {
      throw notCompact();
    }
  }

  private static Rejection notCompact() {
    return malformed("the token is not three base64url parts joined by dots");
  }

  private static Rejection malformed(String cause) {
    return new Rejection(ErrorCode.ERROR_DECODING_JWT, cause, Origin.NO_ISSUER);
  }
}
