package io.beamgate.pulsar.oidc;

import static io.beamgate.pulsar.oidc.Rejection.quote;
import static io.beamgate.pulsar.oidc.SettingValues.mistake;
import static java.util.stream.Collectors.groupingBy;

import java.time.Duration;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * The {@code openID…} settings.
 *
 * @param issuers the rules of each allowed issuer by its URL, and under {@link #KUBERNETES} those
 *     of the issuer that a fallback mode discovers
 * @param trustCertsFile empty for the JVM's own trust
 */
record OidcSettings(
    Map<String, IssuerRules> issuers,
    FallbackMode fallbackMode,
    Duration leeway,
    boolean requireHttps,
    String trustCertsFile,
    String serviceAccountDir,
    Duration refreshAfter,
    Duration expireAfter,
    Duration keyMissGap,
    Duration connectTimeout,
    Duration readTimeout) {

  static final String KUBERNETES = "kubernetes";

  private static final String ISSUERS = "openIDAllowedTokenIssuers";

  /** The second form is for a functions worker's variables, whose names Pulsar splits at "_". */
  private static final Pattern RULE =
      Pattern.compile("(openIDIssuer(?:_[A-Za-z0-9]+_|[A-Za-z0-9]+(?=Url$))).*");

  private static final Pattern URL = Pattern.compile("https?://[^\\s/?#@]+(/[^\\s?#]*)?");

  /** How an issuer that is not listed may still be trusted. */
  enum FallbackMode {
    DISABLED,
    KUBERNETES_DISCOVER_TRUSTED_ISSUER,
    KUBERNETES_DISCOVER_PUBLIC_KEYS
  }

  /** Throws {@link IllegalArgumentException}, naming the setting, at the first mistake. */
  static OidcSettings parse(Map<?, ?> properties) {
    SettingValues values = new SettingValues(properties);
    boolean requireHttps = values.flag("openIDRequireIssuersUseHttps", true);
    FallbackMode mode = values.choice("openIDFallbackDiscoveryMode", FallbackMode.DISABLED);
    // Every allowed issuer's keys are kept, so this needs only to be well formed.
    values.integer("openIDCacheSize", 5, 0);
    OidcSettings settings =
        new OidcSettings(
            issuers(values, mode, requireHttps),
            mode,
            Duration.ofSeconds(values.integer("openIDAcceptedTimeLeewaySeconds", 0, 0)),
            requireHttps,
            values.text("openIDTokenIssuerTrustCertsFilePath", ""),
            values.text(
                "openIDKubernetesServiceAccountDir",
                "/var/run/secrets/kubernetes.io/serviceaccount"),
            Duration.ofSeconds(values.integer("openIDCacheRefreshAfterWriteSeconds", 64_800, 0)),
            Duration.ofSeconds(values.integer("openIDCacheExpirationSeconds", 86_400, 0)),
            Duration.ofSeconds(values.integer("openIDKeyIdCacheMissRefreshSeconds", 300, 0)),
            Duration.ofMillis(values.integer("openIDHttpConnectionTimeoutMillis", 10_000, 1)),
            Duration.ofMillis(values.integer("openIDHttpReadTimeoutMillis", 10_000, 1)));
    if (!values.names().isEmpty()) {
      throw mistake(values.names().iterator().next(), "is not a setting");
    }
    settings.requireIssuersAndAudiences();
    return settings;
  }

  private static Map<String, IssuerRules> issuers(
      SettingValues values, FallbackMode mode, boolean requireHttps) {
    IssuerRules shared = IssuerRules.shared(values);
    Map<String, IssuerRules> issuers = new LinkedHashMap<>();
    for (String url : values.list(ISSUERS)) {
      if (!URL.matcher(url).matches()) {
        throw mistake(ISSUERS, "must list URLs with no query, not " + quote(url));
      }
      if (requireHttps && !url.startsWith("https:")) {
        throw mistake(ISSUERS, "lists " + quote(url) + ", which does not use HTTPS");
      }
      issuers.put(url, shared);
    }
    if (mode != FallbackMode.DISABLED) {
      issuers.put(KUBERNETES, shared);
    }
    Set<String> ruled = new HashSet<>();
    for (String stem : ruleStems(values)) {
      String url = values.text(stem + "Url", "");
      if (url.isEmpty()) {
        throw mistake(stem + "Url", "is not set");
      }
      if (!issuers.containsKey(url)) {
        throw mistake(stem + "Url", "names " + quote(url) + ", which is not an allowed issuer");
      }
      if (!ruled.add(url)) {
        throw mistake(stem + "Url", "names " + quote(url) + ", which already has rules");
      }
      issuers.put(url, shared.with(values, stem));
    }
    return issuers;
  }

  private static List<String> ruleStems(SettingValues values) {
    return values.names().stream()
        .map(RULE::matcher)
        .filter(Matcher::matches)
        .map(name -> name.group(1))
        .distinct()
        .toList();
  }

  private void requireIssuersAndAudiences() {
    if (issuers.isEmpty()) {
      throw mistake(ISSUERS, "is not set");
    }
    issuers.forEach(
        (url, rules) -> {
          if (rules.audiences().isEmpty()) {
            throw mistake(
                "openIDAllowedAudiences", "is not set, and " + quote(url) + " has no audiences");
          }
        });
  }

  /** Each set of issuers that can name one another's users and groups. */
  List<List<String>> sharedNamespaces() {
    return issuers.keySet().stream()
        .collect(groupingBy(url -> rulesOf(url).prefix()))
        .values()
        .stream()
        .filter(urls -> urls.size() > 1)
        .toList();
  }

  IssuerRules rulesOf(String issuer) {
    return Objects.requireNonNull(issuers.get(issuer));
  }

  /** Whether a name falls to this issuer: it does unless another's longer prefix begins it. */
  boolean owns(IssuerRules rules, String name) {
    return issuers.values().stream()
        .map(IssuerRules::prefix)
        .noneMatch(other -> other.length() > rules.prefix().length() && name.startsWith(other));
  }
}
