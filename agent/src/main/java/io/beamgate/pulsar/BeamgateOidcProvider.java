package io.beamgate.pulsar;

import io.beamgate.pulsar.oidc.Authenticator;
import java.io.IOException;
import java.net.SocketAddress;
import java.util.List;
import java.util.Objects;
import java.util.Properties;
import java.util.concurrent.CompletableFuture;
import javax.naming.AuthenticationException;
import javax.net.ssl.SSLSession;
import org.apache.pulsar.broker.ServiceConfiguration;
import org.apache.pulsar.broker.authentication.AuthenticationDataSource;
import org.apache.pulsar.broker.authentication.AuthenticationProvider;
import org.apache.pulsar.broker.authentication.AuthenticationState;
import org.apache.pulsar.common.api.AuthData;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Signs clients in with OpenID Connect tokens, in a broker, proxy, WebSocket service or functions
 * worker. It needs neither Beamgate's authorizer nor its server.
 *
 * <p>No method that names a servlet type is overridden: those moved from {@code javax} to {@code
 * jakarta} in Pulsar 5.0, and one JAR serves every version.
 */
public final class BeamgateOidcProvider implements AuthenticationProvider {
  private static final Logger LOG = LoggerFactory.getLogger(BeamgateOidcProvider.class);

  private volatile @Nullable Authenticator authenticator;

  @Override
  public String getAuthMethodName() {
    return "token";
  }

  @Override
  @SuppressWarnings("deprecation")
  public void initialize(ServiceConfiguration config) throws IOException {
    List<String> chain = List.copyOf(config.getAuthenticationProviders());
    boolean last = chain.indexOf(getClass().getName()) == chain.size() - 1;
    try {
      authenticator =
          Authenticator.start(
              config.getProperties(), config.getAuthenticationRefreshCheckSeconds(), last);
    } catch (IllegalArgumentException mistake) {
      throw new IOException(mistake.getMessage(), mistake);
    }
    if (provesClientsOnlyOnce(config)) {
      LOG.warn(
          "A client behind a proxy outlives its token, and its groups are unknown, unless the proxy"
              + " has forwardAuthorizationCredentials=true and the broker"
              + " authenticateOriginalAuthData=true");
    }
  }

  /** Only a proxy has these settings. */
  static boolean isProxy(ServiceConfiguration config) {
    Properties file = config.getProperties();
    return file.containsKey("servicePort") || file.containsKey("servicePortTls");
  }

  /** Judges a proxy by its own file, and a broker by whether it expects proxies. */
  private static boolean provesClientsOnlyOnce(ServiceConfiguration config) {
    Properties file = config.getProperties();
    return isProxy(config)
        ? !Boolean.parseBoolean(file.getProperty("forwardAuthorizationCredentials", "").strip())
        : !config.getProxyRoles().isEmpty() && !config.isAuthenticateOriginalAuthData();
  }

  @Override
  public CompletableFuture<String> authenticateAsync(AuthenticationDataSource data) {
    return started().authenticate(data);
  }

  /** Pulsar 3.0's WebSocket service still calls this. */
  @Override
  @SuppressWarnings("deprecation")
  public String authenticate(AuthenticationDataSource data) throws AuthenticationException {
    return Authenticator.await(authenticateAsync(data));
  }

  @Override
  public AuthenticationState newAuthState(
      AuthData data, @Nullable SocketAddress peer, @Nullable SSLSession tls) {
    return started().newState(peer, tls);
  }

  @Override
  public void close() {
    Authenticator running = authenticator;
    if (running != null) {
      running.close();
    }
  }

  private Authenticator started() {
    return Objects.requireNonNull(authenticator, "the provider has not been initialized");
  }
}
