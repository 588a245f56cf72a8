package io.beamgate.pulsar.oidc;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.nimbusds.jose.JOSEException;
import com.nimbusds.jose.JWSAlgorithm;
import com.nimbusds.jose.JWSHeader;
import com.nimbusds.jose.crypto.ECDSASigner;
import com.nimbusds.jose.jwk.Curve;
import com.nimbusds.jose.jwk.ECKey;
import com.nimbusds.jose.jwk.JWKSet;
import com.nimbusds.jose.jwk.gen.ECKeyGenerator;
import com.nimbusds.jwt.JWTClaimsSet;
import com.nimbusds.jwt.SignedJWT;
import com.sun.net.httpserver.HttpServer;
import io.beamgate.pulsar.engine.Credential;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import org.apache.pulsar.broker.authentication.AuthenticationDataCommand;
import org.apache.pulsar.broker.authentication.AuthenticationDataSubscription;
import org.apache.pulsar.broker.authentication.AuthenticationState;
import org.apache.pulsar.common.api.AuthData;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/** What the authorizer is told. Verification itself answers to {@code conformance/oidc}. */
class CredentialsTest {
  private static final int REFRESH_CHECK_SECONDS = 600;

  private final ECKey key = new ECKeyGenerator(Curve.P_256).keyID("k").generate();
  private final HttpServer server =
      HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
  private final String issuer = "http://127.0.0.1:" + server.getAddress().getPort();
  private final Authenticator provider =
      Authenticator.start(
          Map.of(
              "openIDAllowedTokenIssuers", issuer,
              "openIDAllowedAudiences", "pulsar",
              "openIDRequireIssuersUseHttps", "false"),
          REFRESH_CHECK_SECONDS,
          true);

  CredentialsTest() throws IOException, JOSEException {
    serve("/keys", new JWKSet(key).toString());
    serve(
        "/.well-known/openid-configuration",
        "{\"issuer\":\"" + issuer + "\",\"jwks_uri\":\"" + issuer + "/keys\"}");
    server.start();
  }

  @AfterEach
  void stop() {
    provider.close();
    server.stop(0);
  }

  private void serve(String path, String json) {
    server.createContext(
        path,
        exchange -> {
          exchange.sendResponseHeaders(200, 0);
          exchange.getResponseBody().write(json.getBytes(UTF_8));
          exchange.close();
        });
  }

  private String token(String iss, long secondsLeft) throws Exception {
    long exp = Instant.now().getEpochSecond() + secondsLeft;
    Map<String, Object> claims =
        Map.of("iss", iss, "aud", "pulsar", "sub", "alice", "groups", "eu", "iat", 7, "exp", exp);
    SignedJWT jwt =
        new SignedJWT(
            new JWSHeader.Builder(JWSAlgorithm.ES256).keyID("k").build(),
            JWTClaimsSet.parse(claims));
    jwt.sign(new ECDSASigner(key));
    return jwt.serialize();
  }

  private static Credential proofOf(String token) {
    return new Credential.Token(Jwt.decode(token).id(), 7_000, List.of("eu"));
  }

  private static Credential readOf(String token) {
    return new Credential.Token(Jwt.decode(token).id(), 7_000, List.of());
  }

  private static Credential lookUp(String role, String token) {
    return Credentials.of(role, new AuthenticationDataCommand(token)).join();
  }

  @Test
  void aConnectionsTokenCountsAtOnceAndOnlyForItsOwnRole() throws Exception {
    String token = token(issuer, 600);
    AuthenticationState state = provider.newState(null, null);
    state.authenticateAsync(AuthData.of(token.getBytes(UTF_8))).join();
    var wrapped = new AuthenticationDataSubscription(state.getAuthDataSource(), "billing");

    assertThat(Credentials.of("alice", wrapped)).isCompletedWithValue(proofOf(token));
    assertThat(Credentials.of("bob", wrapped)).isCompletedWithValue(Credential.UNKNOWN);
  }

  @Test
  void aTokenThatNobodyVerifiedIsVerifiedOnce() throws Exception {
    String token = token(issuer, 600);
    assertThat(lookUp("alice", token)).isEqualTo(proofOf(token));
    assertThat(Credentials.of("alice", new AuthenticationDataCommand(token)))
        .isCompletedWithValue(proofOf(token));
    assertThat(lookUp("bob", token)).isEqualTo(Credential.UNKNOWN);
    assertThat(lookUp("alice", token + "AA")).isEqualTo(Credential.UNKNOWN);
  }

  @Test
  void anExpiredTokenCountsWhileAConnectionCanOutliveItButSignsNobodyIn() throws Exception {
    String lately = token(issuer, -REFRESH_CHECK_SECONDS);
    assertThat(lookUp("alice", lately)).isEqualTo(proofOf(lately));
    assertThat(
            provider
                .authenticate(new AuthenticationDataCommand(lately))
                .exceptionally(Throwable::getMessage)
                .join())
        .startsWith("EXPIRED_JWT");
    assertThat(lookUp("alice", token(issuer, -3 * REFRESH_CHECK_SECONDS)))
        .isEqualTo(Credential.UNKNOWN);
  }

  @Test
  void ourTokenIsUnknownWhileItsIssuerIsDown() throws Exception {
    server.stop(0);
    assertThat(lookUp("alice", token(issuer, 600))).isEqualTo(Credential.UNKNOWN);
  }

  @Test
  void otherCredentialsHaveNoGroups() throws Exception {
    String foreign = token(issuer + "/other", 600);
    assertThat(lookUp("alice", foreign)).isEqualTo(readOf(foreign));
    assertThat(lookUp("alice", "alice:pass.wo.rd")).isEqualTo(Credential.OTHER);
    assertThat(Credentials.of("alice", null)).isCompletedWithValue(Credential.UNKNOWN);
  }

  @Test
  void withoutTheProviderATokenIsReadOnlyToBeRevoked() throws Exception {
    assertThat(Credentials.verifiesTokens()).isTrue();
    provider.close();
    assertThat(Credentials.verifiesTokens()).isFalse();
    String token = token(issuer, 600);
    assertThat(lookUp("alice", token)).isEqualTo(readOf(token));
  }

  @Test
  void spacesAndAnAlteredSignatureDoNotChangeAForeignTokensId() throws Exception {
    String token = token(issuer + "/other", 600);
    provider.close();
    assertThat(lookUp("alice", " " + token.replace(".", "\u2003.\n") + "=="))
        .isEqualTo(readOf(token));
  }
}
