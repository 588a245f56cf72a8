package io.beamgate.pulsar.oidc;

import static io.beamgate.pulsar.oidc.Rejection.quote;
import static java.util.concurrent.CompletableFuture.completedFuture;
import static java.util.concurrent.CompletableFuture.failedFuture;
import static java.util.concurrent.TimeUnit.MILLISECONDS;

import com.fasterxml.jackson.databind.JsonNode;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.security.cert.Certificate;
import java.security.cert.CertificateException;
import java.security.cert.CertificateFactory;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import javax.net.ssl.SSLContext;
import javax.net.ssl.TrustManagerFactory;
import org.jspecify.annotations.Nullable;

/** Gets JSON documents, within limits of time, size and redirection. */
final class Fetcher {
  private static final int MAX_REDIRECTS = 3;
  private static final Set<Integer> REDIRECTS = Set.of(301, 302, 303, 307, 308);

  private final OidcSettings settings;
  private final HttpClient client;
  private final @Nullable Callable<String> bearer;

  /**
   * Makes a client.
   *
   * @param trusted PEM certificates that replace the JVM's own trust
   * @param bearer gives the token for each request; with one, no redirect is followed
   */
  Fetcher(OidcSettings settings, byte @Nullable [] trusted, @Nullable Callable<String> bearer)
      throws IOException, GeneralSecurityException {
    this.settings = settings;
    this.bearer = bearer;
    this.client =
        HttpClient.newBuilder()
            .version(HttpClient.Version.HTTP_1_1)
            .connectTimeout(settings.connectTimeout())
            .sslContext(trusted == null ? SSLContext.getDefault() : trusting(trusted))
            .build();
  }

  private static SSLContext trusting(byte[] pem) throws IOException, GeneralSecurityException {
    KeyStore store = KeyStore.getInstance("PKCS12");
    store.load(null, null);
    CertificateFactory factory = CertificateFactory.getInstance("X.509");
    for (Certificate certificate : factory.generateCertificates(new ByteArrayInputStream(pem))) {
      store.setCertificateEntry(String.valueOf(store.size()), certificate);
    }
    if (store.size() == 0) {
      throw new CertificateException("no certificate found");
    }
    TrustManagerFactory trust = TrustManagerFactory.getInstance("PKIX");
    trust.init(store);
    SSLContext context = SSLContext.getInstance("TLS");
    context.init(null, trust.getTrustManagers(), null);
    return context;
  }

  /** Any failure becomes a {@link Rejection} with the given code. */
  CompletableFuture<JsonNode> get(String url, ErrorCode code) {
    return completedFuture(url)
        .thenCompose(text -> follow(URI.create(text), bearer == null ? MAX_REDIRECTS : 0))
        .exceptionally(
            error -> {
              Throwable cause = Rejection.unwrap(error);
              String why =
                  Objects.requireNonNullElse(cause.getMessage(), cause.getClass().getSimpleName());
              throw new Rejection(code, "cannot fetch " + quote(url) + ": " + quote(why));
            });
  }

  private CompletableFuture<JsonNode> follow(URI url, int redirectsLeft) {
    return send(url)
        .thenCompose(
            response -> {
              int status = response.statusCode();
              Optional<String> location = response.headers().firstValue("Location");
              if (REDIRECTS.contains(status) && location.isPresent() && redirectsLeft > 0) {
                return follow(url.resolve(location.get()), redirectsLeft - 1);
              }
              if (status != 200) {
                return failure("the answer has status " + status);
              }
              return Json.object(response.body())
                  .map(CompletableFuture::completedFuture)
                  .orElseGet(() -> failure("the answer is not a JSON object"));
            });
  }

  private CompletableFuture<HttpResponse<byte[]>> send(URI url) {
    if (settings.requireHttps() && !"https".equalsIgnoreCase(url.getScheme())) {
      return failure(url + " does not use HTTPS");
    }
    HttpRequest.Builder request =
        HttpRequest.newBuilder(url)
            .timeout(settings.readTimeout())
            .header("Accept", "application/json, application/jwk-set+json");
    if (bearer != null) {
      try {
        request.header("Authorization", "Bearer " + bearer.call());
      } catch (Exception e) {
        // The client's complaint about a malformed header would quote the token.
        return failure("the token for the API server is unreadable or malformed");
      }
    }
    CompletableFuture<HttpResponse<byte[]>> exchange =
        client.sendAsync(request.build(), response -> new BoundedBody());
    // The client's own timeout ends with the headers, and would let a body drip for ever.
    long deadline = settings.connectTimeout().plus(settings.readTimeout()).toMillis();
    return exchange
        .copy()
        .orTimeout(deadline, MILLISECONDS)
        .whenComplete((response, error) -> exchange.cancel(true));
  }

  private static <T> CompletableFuture<T> failure(String why) {
    return failedFuture(new IOException(why));
  }
}
