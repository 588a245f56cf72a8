package io.beamgate.pulsar.oidc;

import static io.beamgate.pulsar.oidc.Rejection.quote;
import static io.beamgate.pulsar.oidc.SettingValues.mistake;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/**
 * What one issuer's tokens must say, and how they name users and groups.
 *
 * @param allowUnverifiedEmail whether an address that the token calls unverified may name its user
 * @param requiredClaims for each claim, the values of which it must hold one
 * @param tokenType the header's {@code typ}, or empty for any
 * @param prefix what goes before each user and group
 */
record IssuerRules(
    List<String> audiences,
    String audienceClaim,
    String roleClaim,
    boolean allowUnverifiedEmail,
    String groupsClaim,
    Map<String, List<String>> requiredClaims,
    String tokenType,
    String prefix) {

  /** The rules of an issuer that has none of its own. */
  static IssuerRules shared(SettingValues values) {
    return new IssuerRules(
        values.list("openIDAllowedAudiences"),
        "aud",
        values.text("openIDRoleClaim", "sub"),
        values.flag("openIDAllowUnverifiedEmail", false),
        values.text("openIDGroupsClaim", "groups"),
        Map.of(),
        "",
        "");
  }

  /** These rules, overridden by the settings whose names begin with {@code stem}. */
  IssuerRules with(SettingValues values, String stem) {
    List<String> ownAudiences = values.list(stem + "Audiences");
    return new IssuerRules(
        ownAudiences.isEmpty() ? audiences : ownAudiences,
        values.text(stem + "AudienceClaim", audienceClaim),
        values.text(stem + "RoleClaim", roleClaim),
        values.flag(stem + "AllowUnverifiedEmail", allowUnverifiedEmail),
        values.text(stem + "GroupsClaim", groupsClaim),
        requiredClaims(values, stem + "RequiredClaims"),
        values.text(stem + "TokenType", tokenType),
        values.text(stem + "Prefix", prefix));
  }

  private static Map<String, List<String>> requiredClaims(SettingValues values, String name) {
    Map<String, List<String>> required = new LinkedHashMap<>();
    for (String pair : values.list(name)) {
      String[] parts = pair.split("=", 2);
      if (parts.length < 2 || parts[0].isBlank() || parts[1].isBlank()) {
        throw mistake(name, "must list `claim=value` pairs, not " + quote(pair));
      }
      required.computeIfAbsent(parts[0].strip(), claim -> new ArrayList<>()).add(parts[1].strip());
    }
    return required;
  }
}
