package io.beamgate.pulsar.oidc;

import static io.beamgate.pulsar.oidc.ErrorCode.ERROR_RETRIEVING_PROVIDER_METADATA;
import static io.beamgate.pulsar.oidc.ErrorCode.ERROR_RETRIEVING_PUBLIC_KEY;
import static io.beamgate.pulsar.oidc.ErrorCode.ISSUER_MISMATCH;
import static io.beamgate.pulsar.oidc.ErrorCode.UNSUPPORTED_ISSUER;
import static io.beamgate.pulsar.oidc.Rejection.quote;
import static java.util.concurrent.CompletableFuture.completedFuture;

import com.fasterxml.jackson.databind.JsonNode;
import io.beamgate.pulsar.oidc.OidcSettings.FallbackMode;
import io.beamgate.pulsar.oidc.Rejection.Origin;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.time.InstantSource;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Finds the allowed issuer that a token names. No URL is ever taken from a token. */
final class Issuers {
  private static final String DISCOVERY_PATH = "/.well-known/openid-configuration";

  private record Cluster(ApiServer server, Cached<String> issuer) {}

  private final OidcSettings settings;
  private final InstantSource clock;
  private final Fetcher fetcher;
  private final Map<String, Issuer> listed = new HashMap<>();
  private final Map<String, Issuer> discovered = new ConcurrentHashMap<>();
  private final @Nullable Cluster cluster;

  Issuers(OidcSettings settings, Map<String, String> environment, InstantSource clock) {
    this.settings = settings;
    this.clock = clock;
    this.fetcher = fetcher(settings);
    settings.issuers().forEach((url, rules) -> listed.put(url, atItsUrl(url, rules)));
    listed.remove(OidcSettings.KUBERNETES);
    this.cluster =
        settings.fallbackMode() == FallbackMode.DISABLED
            ? null
            : cluster(ApiServer.locate(settings, environment));
  }

  private static Fetcher fetcher(OidcSettings settings) {
    String file = settings.trustCertsFile();
    try {
      return new Fetcher(settings, file.isEmpty() ? null : Files.readAllBytes(Path.of(file)), null);
    } catch (IOException | GeneralSecurityException e) {
      throw SettingValues.mistake(
          "openIDTokenIssuerTrustCertsFilePath",
          "names " + quote(file) + ", from which no certificate can be read: " + e);
    }
  }

  /** Throws at once for a token that is plainly not an allowed issuer's. */
  CompletableFuture<Issuer> find(JsonNode claims) {
    String name = claims.path("iss").textValue();
    if (name == null) {
      throw new Rejection(UNSUPPORTED_ISSUER, "the token names no issuer", Origin.NO_ISSUER);
    }
    Issuer issuer = listed.get(name);
    if (issuer != null) {
      return completedFuture(issuer);
    }
    Cluster fallback = cluster;
    if (fallback == null) {
      throw new Rejection(
          UNSUPPORTED_ISSUER, "the issuer " + quote(name) + " is not allowed", Origin.OTHER_ISSUER);
    }
    return fallback
        .issuer()
        .get()
        .thenApply(
            own -> {
              if (!own.equals(name)) {
                throw new Rejection(
                    UNSUPPORTED_ISSUER,
                    "the issuer " + quote(name) + " is neither listed nor the cluster's",
                    Origin.OTHER_ISSUER);
              }
              return discovered.computeIfAbsent(own, url -> ofCluster(url, fallback));
            });
  }

  private Issuer atItsUrl(String url, IssuerRules rules) {
    String location = url.replaceFirst("/$", "") + DISCOVERY_PATH;
    Cached<String> keysUrl =
        cached(
            () ->
                fetcher
                    .get(location, ERROR_RETRIEVING_PROVIDER_METADATA)
                    .thenApply(document -> keysUrl(document, url)));
    Supplier<CompletableFuture<JsonNode>> keys =
        () -> keysUrl.get().thenCompose(uri -> fetcher.get(uri, ERROR_RETRIEVING_PUBLIC_KEY));
    return new Issuer(rules, keysUrl, cached(() -> keys.get().thenApply(KeySet::new)));
  }

  private Cluster cluster(ApiServer server) {
    return new Cluster(
        server,
        cached(
            () ->
                server
                    .get(DISCOVERY_PATH, ERROR_RETRIEVING_PROVIDER_METADATA)
                    .thenApply(document -> member(document, "issuer"))));
  }

  private Issuer ofCluster(String url, Cluster cluster) {
    IssuerRules rules = settings.rulesOf(OidcSettings.KUBERNETES);
    if (settings.fallbackMode() == FallbackMode.KUBERNETES_DISCOVER_TRUSTED_ISSUER) {
      return atItsUrl(url, rules);
    }
    Supplier<CompletableFuture<JsonNode>> keys =
        () -> cluster.server().get("/openid/v1/jwks", ERROR_RETRIEVING_PUBLIC_KEY);
    return new Issuer(rules, cluster.issuer(), cached(() -> keys.get().thenApply(KeySet::new)));
  }

  private <T> Cached<T> cached(Supplier<CompletableFuture<T>> fetch) {
    return new Cached<>(fetch, settings, clock);
  }

  private static String keysUrl(JsonNode document, String issuer) {
    String stated = member(document, "issuer");
    if (!stated.equals(issuer)) {
      throw new Rejection(
          ISSUER_MISMATCH,
          "the discovery document of " + quote(issuer) + " names the issuer " + quote(stated));
    }
    return member(document, "jwks_uri");
  }

  private static String member(JsonNode document, String name) {
    String value = document.path(name).textValue();
    if (value == null) {
      throw new Rejection(
          ERROR_RETRIEVING_PROVIDER_METADATA, "the discovery document has no " + quote(name));
    }
    return value;
  }
}
