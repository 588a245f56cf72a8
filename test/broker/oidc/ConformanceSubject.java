package io.beamgate.pulsar.oidc;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.ObjectMapper;
import io.prometheus.client.CollectorRegistry;
import java.io.BufferedReader;
import java.io.InputStreamReader;
import java.time.Instant;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.pulsar.broker.ServiceConfiguration;
import org.apache.pulsar.broker.authentication.AuthenticationDataCommand;
import org.apache.pulsar.broker.authentication.AuthenticationProvider;

/** Puts a Java verifier before the conformance harness: one JSON line in, one out. */
public final class ConformanceSubject {
  record Call(
      Map<String, Object> settings,
      Map<String, String> environment,
      String token,
      long now,
      int times) {}

  record Accepted(String principal, List<String> groups, String id) {}

  record Rejected(String code, String cause) {}

  interface Subject {
    Object start(Call call) throws Exception;

    CompletableFuture<Object> verify(Call call);
  }

  /** The verifier in the packaged JAR, on the harness's clock. */
  static final class Beamgate implements Subject {
    private volatile long now;
    private Verifier verifier;

    @Override
    public Object start(Call call) {
      OidcSettings settings = OidcSettings.parse(call.settings());
      verifier = new Verifier(settings, call.environment(), () -> Instant.ofEpochMilli(now));
      return Map.of("shared", settings.sharedNamespaces());
    }

    @Override
    public CompletableFuture<Object> verify(Call call) {
      now = call.now();
      return verifier
          .verify(call.token())
          .handle(
              (token, error) ->
                  error == null
                      ? new Accepted(
                          token.principal(), token.credential().groups(), token.credential().id())
                      : new Rejected(Rejection.of(error).code().name(), Rejection.of(error).detail()));
    }
  }

  /** Pulsar's own provider, which tells its error codes only to a metric. */
  static final class Pulsar implements Subject {
    private AuthenticationProvider provider;

    @Override
    @SuppressWarnings("deprecation")
    public Object start(Call call) throws Exception {
      if (provider != null) {
        provider.close();
      }
      ServiceConfiguration config = new ServiceConfiguration();
      config.getProperties().putAll(call.settings());
      provider =
          Class.forName("org.apache.pulsar.broker.authentication.oidc.AuthenticationProviderOpenID")
              .asSubclass(AuthenticationProvider.class)
              .getConstructor()
              .newInstance();
      provider.initialize(config);
      return Map.of();
    }

    @Override
    public CompletableFuture<Object> verify(Call call) {
      Map<String, Double> before = failures();
      return CompletableFuture.completedFuture(new AuthenticationDataCommand(call.token()))
          .thenCompose(provider::authenticateAsync)
          .handle(
              (role, error) ->
                  error == null
                      ? new Accepted(role, null, null)
                      : new Rejected(codesSince(before), error.toString()));
    }

    private static String codesSince(Map<String, Double> before) {
      Map<String, Double> risen = failures();
      risen.entrySet().removeAll(before.entrySet());
      return risen.isEmpty()
          ? "NO_CODE"
          : risen.keySet().stream().sorted().collect(Collectors.joining(" "));
    }

    private static Map<String, Double> failures() {
      Map<String, Double> counts = new HashMap<>();
      Collections.list(CollectorRegistry.defaultRegistry.metricFamilySamples()).stream()
          .flatMap(family -> family.samples.stream())
          .filter(sample -> sample.name.equals("pulsar_authentication_failures_total"))
          .forEach(
              sample ->
                  counts.put(
                      sample.labelValues.get(sample.labelNames.indexOf("reason")), sample.value));
      return counts;
    }
  }

  public static void main(String[] args) throws Exception {
    Subject subject = args[0].equals("pulsar") ? new Pulsar() : new Beamgate();
    ObjectMapper json = new ObjectMapper();
    var answers = System.out;
    System.setOut(System.err);
    var calls = new BufferedReader(new InputStreamReader(System.in, UTF_8));
    for (String line = calls.readLine(); line != null; line = calls.readLine()) {
      answers.write(json.writeValueAsBytes(answer(subject, json.readValue(line, Call.class))));
      answers.println();
    }
    System.exit(0);
  }

  private static Object answer(Subject subject, Call call) {
    if (call.token() != null) {
      var outcomes = Stream.generate(() -> subject.verify(call)).limit(call.times()).toList();
      return outcomes.stream().map(CompletableFuture::join).toList();
    }
    try {
      return subject.start(call);
    } catch (Exception refusal) {
      return Map.of("error", refusal.toString());
    }
  }
}
