package io.beamgate.pulsar.oidc;

import io.beamgate.pulsar.oidc.Rejection.Origin;
import io.prometheus.client.Counter;
import java.net.SocketAddress;
import java.time.InstantSource;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Function;
import javax.naming.AuthenticationException;
import javax.net.ssl.SSLSession;
import org.apache.pulsar.broker.authentication.AuthenticationDataSource;
import org.apache.pulsar.broker.authentication.AuthenticationState;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Signs clients in for one running provider, and accounts for the outcome. */
public final class Authenticator implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(Authenticator.class);
  private static final Counter SIGN_INS =
      Counter.build("beamgate_sign_ins_total", "Tokens presented, by `accepted` or error code")
          .labelNames("result")
          .withoutExemplars()
          .register();
  private static final Counter.Child ACCEPTED = SIGN_INS.labels("accepted");

  /** Lets a busy broker be late with a refresh check. */
  private static final long SLACK_MS = 10_000;

  /** A broker and its embedded WebSocket service each start a provider. */
  static final List<Authenticator> RUNNING = new CopyOnWriteArrayList<>();

  private final Verifier verifier;
  private final long grace;
  private final boolean lastInChain;

  private Authenticator(Verifier verifier, long grace, boolean lastInChain) {
    this.verifier = verifier;
    this.grace = grace;
    this.lastInChain = lastInChain;
  }

  /**
   * Starts to accept tokens. Nothing is fetched until the first one arrives.
   *
   * @param lastInChain false if another provider gets the tokens that this one rejects
   * @throws IllegalArgumentException naming a setting that is wrong
   */
  public static synchronized Authenticator start(
      Map<?, ?> properties, int refreshCheckSeconds, boolean lastInChain) {
    OidcSettings settings = OidcSettings.parse(properties);
    Verifier verifier =
        RUNNING.stream()
            .map(Authenticator::verifier)
            .filter(running -> running.settings().equals(settings))
            .findFirst()
            .orElseGet(() -> newVerifier(settings));
    // Pulsar notices an expiry at one check, and waits for the fresh token until the next.
    long grace = 2_000L * Math.max(refreshCheckSeconds, 0) + SLACK_MS;
    Authenticator authenticator = new Authenticator(verifier, grace, lastInChain);
    RUNNING.add(authenticator);
    return authenticator;
  }

  private static Verifier newVerifier(OidcSettings settings) {
    Verifier verifier = new Verifier(settings, System.getenv(), InstantSource.system());
    LOG.info("Accepting tokens of {}", settings.issuers().keySet());
    for (List<String> issuers : settings.sharedNamespaces()) {
      LOG.warn(
          "The issuers {} share one namespace: each can name the others' users, groups and"
              + " superusers. Give each its own openIDIssuer_<name>_Prefix",
          issuers);
    }
    return verifier;
  }

  /** The role that a request's token proves. Fails with an {@link AuthenticationException}. */
  public CompletableFuture<String> authenticate(AuthenticationDataSource data) {
    String token = TokenData.tokenOf(data);
    return token == null
        ? CompletableFuture.failedFuture(new AuthenticationException("no bearer token was sent"))
        : signIn(token, data.getPeerAddress(), VerifiedToken::principal);
  }

  /** The state of a new binary connection. */
  public AuthenticationState newState(@Nullable SocketAddress peer, @Nullable SSLSession tls) {
    return new TokenState(this, peer, tls);
  }

  /** Waits, for the callers in Pulsar that still do. Fetches have deadlines, so this ends. */
  public static <T extends @Nullable Object> T await(CompletableFuture<T> signIn)
      throws AuthenticationException {
    try {
      return signIn.join();
    } catch (CompletionException e) {
      throw new AuthenticationException(Rejection.unwrap(e).getMessage());
    }
  }

  /** Pulsar looks for a bare {@link AuthenticationException}, which chaining would wrap. */
  <T extends @Nullable Object> CompletableFuture<T> signIn(
      String token, @Nullable SocketAddress peer, Function<VerifiedToken, T> accept) {
    CompletableFuture<T> outcome = new CompletableFuture<>();
    var unused =
        verifier
            .verify(token)
            .thenApply(accept)
            .whenComplete(
                (result, error) -> {
                  if (error == null) {
                    ACCEPTED.inc();
                    outcome.complete(result);
                  } else {
                    outcome.completeExceptionally(refuse(Rejection.of(error), peer));
                  }
                });
    return outcome;
  }

  private AuthenticationException refuse(Rejection rejection, @Nullable SocketAddress peer) {
    // A static token on its way to the next provider has not failed.
    if (lastInChain || rejection.origin() != Origin.NO_ISSUER) {
      SIGN_INS.labels(rejection.code().name()).inc();
      SignInFailures.report(rejection, peer);
    }
    return new AuthenticationException(rejection.code() + ": " + rejection.detail());
  }

  Verifier verifier() {
    return verifier;
  }

  /** For how many milliseconds a connection can outlive its token. */
  long grace() {
    return grace;
  }

  @Override
  public void close() {
    RUNNING.remove(this);
  }
}
