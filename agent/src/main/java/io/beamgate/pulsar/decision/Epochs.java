package io.beamgate.pulsar.decision;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import io.beamgate.pulsar.engine.Broker;
import io.beamgate.pulsar.engine.Decision;
import io.beamgate.pulsar.engine.Request;
import io.beamgate.pulsar.settings.AgentSettings;
import io.beamgate.pulsar.snapshot.Snapshot;
import io.beamgate.pulsar.snapshot.Snapshots;
import java.util.Objects;
import org.apache.pulsar.broker.ServiceConfiguration;
import org.jspecify.annotations.Nullable;

/** Gives the current {@link Epoch}, and starts a new one as soon as any of its inputs changes. */
public final class Epochs {
  private final Snapshots snapshots;
  private final ServiceConfiguration conf;
  private final AgentSettings settings;
  private volatile @Nullable Epoch current;

  public Epochs(Snapshots snapshots, ServiceConfiguration conf, AgentSettings settings) {
    this.snapshots = snapshots;
    this.conf = conf;
    this.settings = settings;
  }

  /** Threads may race to start one. That is harmless, since every call checks what it finds. */
  public Epoch at(long now) {
    Snapshot snapshot = snapshots.current();
    Epoch epoch = current;
    if (epoch == null || !epoch.lasts(snapshot, now) || rolesChanged(epoch.broker())) {
      epoch = new Epoch(snapshot, broker(), now, newCache());
      current = epoch;
    }
    return epoch;
  }

  /** Pulsar replaces a set when its dynamic configuration changes, so identity tells. */
  @SuppressWarnings("ReferenceEquality")
  private boolean rolesChanged(Broker broker) {
    return broker.superUserRoles() != conf.getSuperUserRoles()
        || broker.proxyRoles() != conf.getProxyRoles();
  }

  private Broker broker() {
    String anonymous = conf.getAnonymousUserRole();
    return new Broker(
        cluster(),
        conf.getSuperUserRoles(),
        conf.getProxyRoles(),
        anonymous == null || anonymous.isBlank() ? null : anonymous);
  }

  /** A separate functions worker has the cluster's name under a key of its own. */
  private String cluster() {
    return Objects.requireNonNullElseGet(
        conf.getClusterName(),
        () -> conf.getProperties().getProperty("pulsarFunctionsCluster", "unnamed"));
  }

  private @Nullable Cache<Request, Decision> newCache() {
    if (settings.decisionCacheSize() == 0 || settings.decisionCacheTtl().isZero()) {
      return null;
    }
    return Caffeine.newBuilder()
        .maximumSize(settings.decisionCacheSize())
        .expireAfterWrite(settings.decisionCacheTtl())
        .build();
  }
}
