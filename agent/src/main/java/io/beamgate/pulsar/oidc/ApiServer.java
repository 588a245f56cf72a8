package io.beamgate.pulsar.oidc;

import static io.beamgate.pulsar.oidc.Rejection.quote;

import com.fasterxml.jackson.core.JacksonException;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.MissingNode;
import com.fasterxml.jackson.dataformat.yaml.YAMLMapper;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.util.Base64;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;

/** The Kubernetes API server: the only host that is ever sent a credential. */
record ApiServer(String url, Fetcher fetcher) {
  /** Looks where Kubernetes' own clients do: in a kubeconfig, then around the pod. */
  static ApiServer locate(OidcSettings settings, Map<String, String> environment) {
    try {
      Optional<Path> kubeconfig = kubeconfig(environment);
      return kubeconfig.isPresent()
          ? fromKubeconfig(settings, kubeconfig.get())
          : inCluster(settings, environment);
    } catch (IOException | GeneralSecurityException | IllegalArgumentException e) {
      throw SettingValues.mistake(
          "openIDFallbackDiscoveryMode", "needs a Kubernetes API server: " + e);
    }
  }

  CompletableFuture<JsonNode> get(String path, ErrorCode code) {
    return fetcher.get(url.replaceFirst("/$", "") + path, code);
  }

  private static Optional<Path> kubeconfig(Map<String, String> environment) {
    return Stream.concat(
            Stream.of(environment.getOrDefault("KUBECONFIG", "").split(File.pathSeparator))
                .map(Path::of),
            Stream.ofNullable(environment.get("HOME")).map(home -> Path.of(home, ".kube/config")))
        .filter(Files::isRegularFile)
        .findFirst();
  }

  private static ApiServer inCluster(OidcSettings settings, Map<String, String> environment)
      throws IOException, GeneralSecurityException {
    String host = environment.getOrDefault("KUBERNETES_SERVICE_HOST", "");
    if (host.isEmpty()) {
      throw new IOException("there is no kubeconfig, and `KUBERNETES_SERVICE_HOST` is not set");
    }
    String port = environment.getOrDefault("KUBERNETES_SERVICE_PORT", "443");
    Path account = Path.of(settings.serviceAccountDir());
    byte[] trusted = Files.readAllBytes(account.resolve("ca.crt"));
    return new ApiServer(
        "https://" + (host.contains(":") ? "[" + host + "]" : host) + ":" + port,
        new Fetcher(settings, trusted, rereading(account.resolve("token"))));
  }

  private static ApiServer fromKubeconfig(OidcSettings settings, Path file)
      throws IOException, GeneralSecurityException {
    JsonNode config;
    try {
      config = new YAMLMapper().readTree(file.toFile());
    } catch (JacksonException e) {
      // The parser's message would quote the file, which holds credentials.
      throw new IOException(quote(file) + " is not YAML");
    }
    JsonNode context = entry(config, "context", config.path("current-context"));
    JsonNode cluster = entry(config, "cluster", context.path("cluster"));
    JsonNode user = entry(config, "user", context.path("user"));
    if (!cluster.hasNonNull("server")
        || !(user.hasNonNull("tokenFile") || user.hasNonNull("token"))) {
      throw new IOException(
          "the current context of "
              + quote(file)
              + " needs a `server`, and a `token` or `tokenFile`");
    }
    byte[] trusted = null;
    if (cluster.hasNonNull("certificate-authority-data")) {
      trusted = Base64.getMimeDecoder().decode(cluster.path("certificate-authority-data").asText());
    } else if (cluster.hasNonNull("certificate-authority")) {
      trusted =
          Files.readAllBytes(file.resolveSibling(cluster.path("certificate-authority").asText()));
    }
    Callable<String> token =
        user.hasNonNull("tokenFile")
            ? rereading(file.resolveSibling(user.path("tokenFile").asText()))
            : user.path("token")::asText;
    return new ApiServer(cluster.path("server").asText(), new Fetcher(settings, trusted, token));
  }

  private static JsonNode entry(JsonNode config, String kind, JsonNode name) {
    return config
        .path(kind + "s")
        .valueStream()
        .filter(entry -> entry.path("name").equals(name))
        .findFirst()
        .map(entry -> entry.path(kind))
        .orElse(MissingNode.getInstance());
  }

  /** The kubelet replaces a projected token well before it expires. */
  private static Callable<String> rereading(Path file) {
    return () -> Files.readString(file).strip();
  }
}
