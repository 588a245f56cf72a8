package io.beamgate.pulsar.request;

import static org.assertj.core.api.Assertions.assertThat;

import io.beamgate.pulsar.engine.Resource;
import java.util.List;
import java.util.Random;
import org.apache.pulsar.common.naming.NamespaceName;
import org.apache.pulsar.common.naming.TopicName;
import org.apache.pulsar.common.policies.data.TopicOperation;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class PulsarCheckTest {
  private static PulsarCheck about(TopicName topic) {
    return PulsarCheck.topic(TopicOperation.PRODUCE, topic);
  }

  @ParameterizedTest
  @CsvSource({
    "persistent://t/ns/x, x",
    "non-persistent://t/ns/x, x",
    "persistent://t/ns/x-partition-3, x",
    "persistent://t/ns/x-partition-03, x-partition-03",
    "persistent://t/ns/x-partition-, x-partition-",
    "persistent://t/ns/x-partition-1-partition-2, x-partition-1",
    "persistent://t/ns/x-partition-1-DLQ, x-partition-1-DLQ",
    "persistent://t/ns/a%2Fb, a%2Fb",
    "persistent://t/ns/*, *"
  })
  void namesATopicWithoutDomainOrPartition(String name, String local) {
    assertThat(about(TopicName.get(name)))
        .isEqualTo(new PulsarCheck("topic.PRODUCE", Resource.topic("t", "ns", local), name));
  }

  @Test
  void neverTakesAV1NameForAV2One() {
    assertThat(about(TopicName.get("persistent://t/east/ns/x")).resource())
        .isEqualTo(Resource.tenant("t"));
    assertThat(PulsarCheck.namespace("any", NamespaceName.get("t/east/ns")).resource())
        .isEqualTo(Resource.tenant("t"));
    assertThat(PulsarCheck.namespace("any", NamespaceName.get("t/ns")).resource())
        .isEqualTo(Resource.namespace("t", "ns"));
  }

  @Test
  void decidesEveryNameAsTheTopicThatPulsarSaysItBelongsTo() {
    var random = new Random(4);
    List<String> pieces =
        List.of(
            "x", "-partition-", "-partition-7", "0", "12", "-", "+", "%20", "*", "é", "\\", ":");
    for (int round = 0; round < 5000; round++) {
      var local = new StringBuilder("a");
      random.ints(random.nextInt(5), 0, pieces.size()).forEach(i -> local.append(pieces.get(i)));
      var name = TopicName.get("persistent://t/ns-partition-1/" + local);
      String parent = TopicName.get(name.getPartitionedTopicName()).getLocalName();
      assertThat(about(name).resource())
          .as(name.toString())
          .isEqualTo(Resource.topic("t", "ns-partition-1", parent));
    }
  }
}
