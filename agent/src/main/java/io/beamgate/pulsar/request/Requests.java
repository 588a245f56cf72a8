package io.beamgate.pulsar.request;

import static java.util.concurrent.CompletableFuture.completedFuture;

import io.beamgate.pulsar.engine.Credential;
import io.beamgate.pulsar.engine.Request;
import io.beamgate.pulsar.oidc.Credentials;
import io.netty.handler.ipfilter.IpSubnetFilterRule;
import io.netty.util.internal.ThreadExecutorMap;
import java.net.InetAddress;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.function.Function;
import org.apache.pulsar.broker.ServiceConfiguration;
import org.apache.pulsar.broker.authentication.AuthenticationDataHttp;
import org.apache.pulsar.broker.authentication.AuthenticationDataSource;
import org.jspecify.annotations.Nullable;

/** Works out who is asking, from where and for what, out of what Pulsar hands a provider. */
public final class Requests {
  private final ServiceConfiguration conf;
  private final Proxies proxies;
  private final WeakRoutes weakRoutes;

  public Requests(ServiceConfiguration conf, List<IpSubnetFilterRule> proxyAddresses) {
    this.conf = conf;
    this.proxies = new Proxies(conf, proxyAddresses);
    this.weakRoutes = WeakRoutes.of(conf);
  }

  /** Complete at once, unless a token has yet to be verified or a proxy yet to show itself. */
  public CompletableFuture<Request> of(
      Question question, String role, @Nullable AuthenticationDataSource data) {
    var evidence = Evidence.of(data);
    Executor eventLoop =
        mayPrecedeProxyCheck(role, evidence.source()) ? ThreadExecutorMap.currentExecutor() : null;
    if (eventLoop == null) {
      return read(question, role, evidence);
    }
    return completedFuture(evidence).thenComposeAsync(it -> read(question, role, it), eventLoop);
  }

  /**
   * On the binary protocol, Pulsar may ask about the client first and about its proxy second: 3.0
   * always does, and later lines for a listing. Both happen in one turn of the connection's event
   * loop, so by the next turn a proxy is known as one.
   */
  private boolean mayPrecedeProxyCheck(String role, @Nullable AuthenticationDataSource source) {
    var proxyRoles = conf.getProxyRoles();
    return !proxyRoles.isEmpty()
        && !proxyRoles.contains(role)
        && source != null
        && !source.hasDataFromHttp();
  }

  private CompletableFuture<Request> read(Question question, String role, Evidence evidence) {
    AuthenticationDataSource source = evidence.source();
    boolean viaProxyRole = (source != null && proxies.note(role, source)) || evidence.forwarded();
    InetAddress address = source == null ? null : proxies.clientAddress(source, viaProxyRole);
    String operation = operationOf(question, source);
    Function<Credential, Request> request =
        credential ->
            new Request(
                role, operation, question.resource(), evidence.subscription(), address, credential);

    if (source == null || (viaProxyRole && !seesClientCredential(source))) {
      boolean anonymous = role.equals(conf.getAnonymousUserRole());
      return completedFuture(request.apply(anonymous ? Credential.OTHER : Credential.UNKNOWN));
    }
    var credential = Credentials.of(role, source);
    return credential.isDone()
        ? completedFuture(request.apply(credential.join()))
        : credential.thenApply(request);
  }

  /** A proxy passes a REST call's header on, but only Beamgate's provider would then verify it. */
  private boolean seesClientCredential(AuthenticationDataSource source) {
    return source.hasDataFromHttp()
        ? Credentials.verifiesTokens()
        : conf.isAuthenticateOriginalAuthData();
  }

  private String operationOf(Question question, @Nullable AuthenticationDataSource source) {
    return source instanceof AuthenticationDataHttp http
        ? weakRoutes.operationOf(question.operation(), new HttpCall(http)::read)
        : question.operation();
  }
}
