package io.beamgate.pulsar.settings;

import static io.beamgate.pulsar.settings.Values.millis;
import static io.beamgate.pulsar.settings.Values.number;

import io.netty.handler.ipfilter.IpSubnetFilterRule;
import io.netty.util.NetUtil;
import java.net.InetAddress;
import java.net.URI;
import java.net.UnknownHostException;
import java.nio.file.Path;
import java.security.cert.Certificate;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The agent's lines in {@code broker.conf}; docs/reference/agent.md describes them. */
public record AgentSettings(
    URI serverUrl,
    List<Certificate> serverAuthorities,
    Path tokenFile,
    String instance,
    Path cacheDir,
    @Nullable Path snapshotFile,
    Duration startupWait,
    String previousProvider,
    List<IpSubnetFilterRule> proxyAddresses,
    long decisionCacheSize,
    Duration decisionCacheTtl,
    Duration foldWindow,
    Duration connectedInterval,
    long spoolLimitBytes,
    Duration connectTimeout,
    Duration readTimeout) {

  private static final String PULSARS_PROVIDER =
      "org.apache.pulsar.broker.authorization.PulsarAuthorizationProvider";

  /**
   * Reads the settings out of all of a broker's.
   *
   * @throws IllegalArgumentException naming the setting that is wrong, unknown or missing
   */
  public static AgentSettings from(Map<?, ?> properties) {
    var in = new SettingsReader(properties);
    var serverUrl = in.optional("server.url", Values::url);
    boolean allowHttp = in.optional("server.allow.http", Values::flag).orElse(false);
    var authorities = in.optional("server.ca.file", Values::certificates);
    var tokenFile = in.optional("token.file", Values::tokenFile);
    var instance = in.optional("instance", Values::instance);
    var cacheDir = in.optional("cache.dir", Path::of);
    var snapshotFile = in.optional("snapshot.file", Path::of);
    var startupWait = in.optional("startup.wait.ms", millis(0));
    var previousProvider = in.optional("previous.provider", Values::otherProvider);
    var proxyAddresses = in.optional("proxy.addresses", Values::ranges);
    var cacheSize = in.optional("decision.cache.size", number(0, 100_000_000));
    var cacheTtl = in.optional("decision.cache.ttl.ms", millis(0));
    var foldWindow = in.optional("audit.fold.window.ms", millis(0));
    var connectedInterval = in.optional("audit.connected.interval.ms", millis(1000));
    var spoolLimit = in.optional("audit.spool.limit.bytes", number(16 << 10, 16L << 30));
    var connectTimeout = in.optional("connect.timeout.ms", millis(1));
    var readTimeout = in.optional("read.timeout.ms", millis(1));
    in.finish();

    URI url = serverUrl.orElseThrow(() -> missing("server.url"));
    if (url.getScheme().equalsIgnoreCase("http") && !allowHttp && !isLoopback(url.getHost())) {
      throw new IllegalArgumentException(
          "`beamgate.server.url` would send the agent's token unencrypted to `%s`;"
                  .formatted(url.getHost())
              + " use https, or set `beamgate.server.allow.http=true`");
    }
    return new AgentSettings(
        url,
        authorities.orElse(List.of()),
        tokenFile.orElseThrow(() -> missing("token.file")),
        instance.orElseGet(AgentSettings::hostName),
        cacheDir.orElse(Path.of("data", "beamgate-cache")),
        snapshotFile.orElse(null),
        startupWait.orElse(Duration.ofSeconds(30)),
        previousProvider.orElse(PULSARS_PROVIDER),
        proxyAddresses.orElse(List.of()),
        cacheSize.orElse(100_000L),
        cacheTtl.orElse(Duration.ofSeconds(10)),
        foldWindow.orElse(Duration.ofSeconds(10)),
        connectedInterval.orElse(Duration.ofHours(1)),
        spoolLimit.orElse(256L << 20),
        connectTimeout.orElse(Duration.ofSeconds(5)),
        readTimeout.orElse(Duration.ofSeconds(30)));
  }

  private static boolean isLoopback(String host) {
    InetAddress literal = NetUtil.createInetAddressFromIpAddressString(host);
    return literal == null ? host.equalsIgnoreCase("localhost") : literal.isLoopbackAddress();
  }

  private static String hostName() {
    try {
      return InetAddress.getLocalHost().getHostName();
    } catch (UnknownHostException e) {
      throw new IllegalArgumentException(
          "`beamgate.instance` is not set, and this host's name cannot be found", e);
    }
  }

  private static IllegalArgumentException missing(String name) {
    return new IllegalArgumentException(
        "`beamgate." + name + "` is not set; `beamgate agent setup` prints the lines to add");
  }
}
