package io.beamgate.pulsar.cutoff;

import static java.util.concurrent.CompletableFuture.completedFuture;
import static org.apache.pulsar.common.policies.data.TopicOperation.CONSUME;
import static org.apache.pulsar.common.policies.data.TopicOperation.PRODUCE;

import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import org.apache.pulsar.broker.authentication.AuthenticationDataSubscription;
import org.apache.pulsar.broker.service.BrokerService;
import org.apache.pulsar.broker.service.Consumer;
import org.apache.pulsar.broker.service.Producer;
import org.apache.pulsar.broker.service.ServerCnx;
import org.apache.pulsar.broker.service.Subscription;
import org.apache.pulsar.broker.service.Topic;
import org.apache.pulsar.broker.service.TransportCnx;
import org.apache.pulsar.common.naming.TopicName;
import org.jspecify.annotations.Nullable;

/** Lists the producers and consumers on a broker's loaded topics. */
final class Attachments {
  /** The WebSocket service names this in place of a client; Pulsar then checks only the service. */
  private static final String WEBSOCKET_PLACEHOLDER = "__websocket_dummy_original_principle";

  private final BrokerService broker;

  Attachments(BrokerService broker) {
    this.broker = broker;
  }

  /** Adds every client to the list, and returns the number of topics. */
  int collect(List<Client> clients) {
    var topics = new ArrayList<Topic>();
    broker.forEachTopic(topics::add);
    for (Topic topic : topics) {
      var name = TopicName.get(topic.getName());
      for (Producer producer : topic.getProducers().values()) {
        add(name, producer, clients);
      }
      for (Object subscription : subscriptionsOf(topic)) {
        for (Consumer consumer : ((Subscription) subscription).getConsumers()) {
          add(name, consumer, clients);
        }
      }
    }
    return topics.size();
  }

  private static void add(TopicName topic, Producer producer, List<Client> clients) {
    String role = roleOf(producer.getCnx());
    if (role != null) {
      var data = producer.getCnx().getAuthenticationData();
      clients.add(
          new Client(
              producer, topic, PRODUCE, role, data, producer.getCnx(), producer::disconnect));
    }
  }

  private static void add(TopicName topic, Consumer consumer, List<Client> clients) {
    String role = roleOf(consumer.cnx());
    if (role != null) {
      var data =
          new AuthenticationDataSubscription(
              consumer.cnx().getAuthenticationData(), consumer.getSubscription().getName());
      clients.add(
          new Client(
              consumer,
              topic,
              CONSUME,
              role,
              data,
              consumer.cnx(),
              () -> {
                consumer.disconnect();
                return completedFuture(null);
              }));
    }
  }

  /**
   * The client's role, even through a proxy, where a consumer's own is the proxy's. Null for what a
   * protocol handler attaches, which never signed in to Pulsar.
   */
  private static @Nullable String roleOf(TransportCnx connection) {
    if (!(connection instanceof ServerCnx server)) {
      return null;
    }
    String principal = server.getPrincipal();
    return principal == null || principal.isBlank() || principal.equals(WEBSOCKET_PLACEHOLDER)
        ? server.getAuthRole()
        : principal;
  }

  /** They come in a map of Pulsar's own before 4.0, so a compiled call would not link. */
  private static Collection<?> subscriptionsOf(Topic topic) {
    try {
      Object byName = Topic.class.getMethod("getSubscriptions").invoke(topic);
      return byName instanceof Map<?, ?> map
          ? map.values()
          : (Collection<?>) byName.getClass().getMethod("values").invoke(byName);
    } catch (ReflectiveOperationException e) {
      throw new IllegalStateException("cannot list the subscriptions of " + topic.getName(), e);
    }
  }
}
