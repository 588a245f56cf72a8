package io.beamgate.pulsar.oidc;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.net.SocketAddress;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import javax.naming.AuthenticationException;
import javax.net.ssl.SSLSession;
import org.apache.pulsar.broker.authentication.AuthenticationDataSource;
import org.apache.pulsar.broker.authentication.AuthenticationState;
import org.apache.pulsar.common.api.AuthData;
import org.jspecify.annotations.Nullable;

/**
 * One binary connection's sign-in. Pulsar polls {@link #isExpired}, challenges the client, and
 * closes the connection unless the answer proves the same role.
 */
final class TokenState implements AuthenticationState {
  private final Authenticator authenticator;
  private final @Nullable SocketAddress peer;
  private final @Nullable SSLSession tls;
  private volatile @Nullable TokenData data;

  TokenState(Authenticator authenticator, @Nullable SocketAddress peer, @Nullable SSLSession tls) {
    this.authenticator = authenticator;
    this.peer = peer;
    this.tls = tls;
  }

  /** Completes with null, which tells Pulsar that there is no further challenge. */
  @Override
  public CompletableFuture<@Nullable AuthData> authenticateAsync(AuthData authData) {
    String token = new String(authData.getBytes(), UTF_8);
    return authenticator.signIn(
        token,
        peer,
        verified -> {
          TokenData earlier = data;
          data = new TokenData(token, peer, tls, verified);
          if (earlier != null
              && !Objects.equals(
                  earlier.verified().credential().groups(), verified.credential().groups())) {
            Credentials.refreshed();
          }
          return null;
        });
  }

  @Override
  @SuppressWarnings("deprecation")
  public @Nullable AuthData authenticate(AuthData authData) throws AuthenticationException {
    return Authenticator.await(authenticateAsync(authData));
  }

  @Override
  public String getAuthRole() throws AuthenticationException {
    TokenData current = data;
    if (current == null) {
      throw new AuthenticationException("the client has not signed in");
    }
    return current.verified().principal();
  }

  @Override
  public @Nullable AuthenticationDataSource getAuthDataSource() {
    return data;
  }

  @Override
  @SuppressWarnings("deprecation")
  public boolean isComplete() {
    return data != null;
  }

  @Override
  public boolean isExpired() {
    TokenData current = data;
    return current == null || authenticator.verifier().isExpired(current.verified(), 0);
  }
}
