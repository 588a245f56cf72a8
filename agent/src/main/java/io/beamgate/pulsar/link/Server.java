package io.beamgate.pulsar.link;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import com.fasterxml.jackson.databind.ObjectMapper;
import io.beamgate.pulsar.settings.AgentSettings;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpRequest.BodyPublisher;
import java.net.http.HttpRequest.BodyPublishers;
import java.net.http.HttpResponse;
import java.net.http.HttpResponse.BodyHandlers;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.security.cert.Certificate;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeoutException;
import java.util.function.BooleanSupplier;
import java.util.zip.GZIPInputStream;
import javax.net.ssl.SSLContext;
import javax.net.ssl.TrustManagerFactory;
import org.jspecify.annotations.Nullable;

/** The Beamgate server's routes for agents; docs/reference/protocol.md describes them. */
public final class Server {
  /** The most that an answer, and so a snapshot, may hold. */
  public static final int MAX_BYTES = 256 << 20;

  private static final long GLANCE_MS = 500;
  private static final ObjectMapper JSON = new ObjectMapper();

  private final HttpClient http;
  private final URI routes;
  private final Duration readTimeout;

  public Server(AgentSettings settings) throws IOException {
    var client =
        HttpClient.newBuilder()
            .version(HttpClient.Version.HTTP_1_1)
            .connectTimeout(settings.connectTimeout());
    if (!settings.serverAuthorities().isEmpty()) {
      client.sslContext(trusting(settings.serverAuthorities()));
    }
    http = client.build();
    routes = settings.serverUrl().resolve("api/v1/agent/");
    readTimeout = settings.readTimeout();
  }

  /**
   * Posts JSON and returns the answer's body; nothing if it has none or is no longer wanted.
   *
   * @param hold how long the server may hold the request before it answers
   * @param stillWanted asked now and then while waiting
   */
  public Optional<byte[]> post(
      String route, AgentToken token, byte[] json, Duration hold, BooleanSupplier stillWanted)
      throws IOException, InterruptedException {
    return post(
        route, token, "application/json", BodyPublishers.ofByteArray(json), hold, stillWanted);
  }

  /** The same for content of any type. */
  public Optional<byte[]> post(
      String route,
      AgentToken token,
      String type,
      BodyPublisher content,
      Duration hold,
      BooleanSupplier stillWanted)
      throws IOException, InterruptedException {
    var request =
        HttpRequest.newBuilder(routes.resolve(route))
            .header("Authorization", "Bearer " + token.text())
            .header("Content-Type", type)
            .header("Accept-Encoding", "gzip")
            .POST(content)
            .build();
    var body = new ByteArrayOutputStream();
    var answer =
        http.sendAsync(
            request, BodyHandlers.ofByteArrayConsumer(part -> part.ifPresent(p -> add(body, p))));
    // The client's own time-out ends with the headers, and would let a stalled body hang us.
    Duration patience = hold.plus(readTimeout);
    long start = System.nanoTime();
    try {
      while (true) {
        try {
          return read(answer.get(GLANCE_MS, MILLISECONDS), body.toByteArray());
        } catch (TimeoutException e) {
          if (System.nanoTime() - start > patience.toNanos()) {
            throw new IOException(request.uri() + " took over " + patience.toMillis() + " ms", e);
          }
          if (!stillWanted.getAsBoolean()) {
            return Optional.empty();
          }
        }
      }
    } catch (ExecutionException e) {
      throw new IOException("no answer from " + request.uri() + ": " + e.getCause(), e);
    } finally {
      answer.cancel(true);
    }
  }

  private static void add(ByteArrayOutputStream body, byte[] part) {
    if (part.length > MAX_BYTES - body.size()) {
      throw new UncheckedIOException(tooLarge());
    }
    body.writeBytes(part);
  }

  private static Optional<byte[]> read(HttpResponse<?> answer, byte[] body) throws IOException {
    boolean zipped = answer.headers().allValues("Content-Encoding").contains("gzip");
    return switch (answer.statusCode()) {
      case 200 -> Optional.of(zipped ? unzip(body) : body);
      case 204 -> Optional.empty();
      default ->
          throw new ErrorAnswerException(
              answer.uri(), answer.statusCode(), messageIn(body, zipped));
    };
  }

  /** Null if the answer is not the server's own, such as a load balancer's page. */
  private static @Nullable String messageIn(byte[] body, boolean zipped) {
    try {
      String message = JSON.readTree(zipped ? unzip(body) : body).at("/error/message").textValue();
      return message == null || message.isBlank() ? null : Causes.brief(message);
    } catch (IOException e) {
      return null;
    }
  }

  private static byte[] unzip(byte[] body) throws IOException {
    try (var in = new GZIPInputStream(new ByteArrayInputStream(body))) {
      byte[] plain = in.readNBytes(MAX_BYTES);
      if (in.read() >= 0) {
        throw tooLarge();
      }
      return plain;
    }
  }

  private static IOException tooLarge() {
    return new IOException("the answer is larger than " + (MAX_BYTES >> 20) + " MiB");
  }

  private static SSLContext trusting(List<Certificate> authorities) throws IOException {
    try {
      var store = KeyStore.getInstance(KeyStore.getDefaultType());
      store.load(null, null);
      for (Certificate authority : authorities) {
        store.setCertificateEntry("authority-" + store.size(), authority);
      }
      var trust = TrustManagerFactory.getInstance(TrustManagerFactory.getDefaultAlgorithm());
      trust.init(store);
      var context = SSLContext.getInstance("TLS");
      context.init(null, trust.getTrustManagers(), null);
      return context;
    } catch (GeneralSecurityException e) {
      throw new IOException("`beamgate.server.ca.file`: " + e, e);
    }
  }
}
