package io.beamgate.pulsar;

import io.beamgate.pulsar.link.Fault;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.apache.pulsar.broker.ServiceConfiguration;
import org.apache.pulsar.broker.ServiceConfigurationUtils;
import org.apache.pulsar.broker.resources.PulsarResources;
import org.apache.pulsar.metadata.api.MetadataStore;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/** The brokers that are registered in this broker's cluster, whether or not they have an agent. */
final class LiveBrokers {
  /** Where each of Pulsar's load managers registers its broker. */
  private static final String REGISTRY = "/loadbalance/brokers";

  private final Fault fault =
      new Fault(LoggerFactory.getLogger(LiveBrokers.class), "list the cluster's brokers");
  private final MetadataStore store;
  private final String own;
  private CompletableFuture<?> reading = CompletableFuture.completedFuture(null);
  private volatile @Nullable List<String> listed;

  private LiveBrokers(MetadataStore store, String own) {
    this.store = store;
    this.own = own;
  }

  /** Null in a proxy, a WebSocket service or a functions worker that runs apart from a broker. */
  static @Nullable LiveBrokers of(ServiceConfiguration conf, @Nullable PulsarResources resources) {
    MetadataStore store = resources == null ? null : resources.getLocalMetadataStore().orElse(null);
    if (store == null || BeamgateOidcProvider.isProxy(conf)) {
      return null;
    }
    String host =
        ServiceConfigurationUtils.getDefaultOrConfiguredAddress(conf.getAdvertisedAddress());
    int port = conf.getWebServicePort().or(conf::getWebServicePortTls).orElse(0);
    return new LiveBrokers(store, canonical(host + ":" + port));
  }

  /** The id under which this broker registers. */
  String own() {
    return own;
  }

  /**
   * Null if it is not known. It never waits, and the store answers from a cache that it watches.
   */
  synchronized @Nullable List<String> list() {
    if (reading.isDone()) {
      reading =
          CompletableFuture.completedFuture(REGISTRY)
              .thenCompose(store::getChildren)
              .whenComplete(this::keep);
    }
    return listed;
  }

  private void keep(List<String> ids, @Nullable Throwable error) {
    if (error == null) {
      listed = ids.stream().map(LiveBrokers::canonical).sorted().toList();
      fault.cleared();
    } else {
      listed = null;
      fault.raised(error);
    }
  }

  /** Only later releases drop the dot that ends an absolute host name. */
  private static String canonical(String id) {
    return id.replace(".:", ":");
  }
}
