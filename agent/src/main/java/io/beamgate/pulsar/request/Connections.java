package io.beamgate.pulsar.request;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import java.net.SocketAddress;
import org.apache.pulsar.broker.authentication.AuthenticationDataSource;
import org.jspecify.annotations.Nullable;

/**
 * Learns who is on each connection. Pulsar asks about a proxy and about its client in two calls
 * that say nothing of each other, in either order, and within one turn of the connection's thread.
 */
final class Connections {
  /** Whom Pulsar has asked about on one connection. Neither changes while it lasts. */
  static final class Connection {
    volatile boolean hasProxy;
    volatile boolean hasClient;
  }

  private record ProxyCheck(PulsarCheck check, Connection connection) {}

  /** Held weakly and by identity: Pulsar has one address object for each connection. */
  private final Cache<Object, Connection> known =
      Caffeine.newBuilder().weakKeys().executor(Runnable::run).build();

  /** The thread's last check in this turn, if that was of a proxy. */
  @SuppressWarnings("ThreadLocalUsage")
  private final ThreadLocal<@Nullable ProxyCheck> lastProxyCheck = new ThreadLocal<>();

  Connection noteProxy(PulsarCheck check, Evidence evidence) {
    Connection connection = of(evidence);
    connection.hasProxy = true;
    lastProxyCheck.set(connection.hasClient ? null : new ProxyCheck(check, connection));
    return connection;
  }

  Connection noteOther(PulsarCheck check, Evidence evidence, boolean isClient) {
    ProxyCheck before = lastProxyCheck.get();
    endTurn();
    // A stand-in names no connection, but comes right after the same question about its proxy.
    Connection connection =
        evidence.isStandIn() && before != null && before.check.equals(check)
            ? before.connection
            : of(evidence);
    if (isClient) {
      connection.hasClient = true;
    }
    return connection;
  }

  void endTurn() {
    lastProxyCheck.set(null);
  }

  private Connection of(Evidence evidence) {
    AuthenticationDataSource source = evidence.source();
    if (source == null || evidence.isStandIn()) {
      return new Connection();
    }
    SocketAddress peer = source.getPeerAddress();
    return known.get(peer == null ? source : peer, unused -> new Connection());
  }
}
