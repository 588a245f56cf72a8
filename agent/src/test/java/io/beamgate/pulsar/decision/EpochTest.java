package io.beamgate.pulsar.decision;

import static org.assertj.core.api.Assertions.assertThat;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import io.beamgate.pulsar.engine.Broker;
import io.beamgate.pulsar.engine.Credential;
import io.beamgate.pulsar.engine.Decision;
import io.beamgate.pulsar.engine.Request;
import io.beamgate.pulsar.engine.Resource;
import io.beamgate.pulsar.snapshot.Signer;
import io.beamgate.pulsar.snapshot.Snapshot;
import io.beamgate.pulsar.snapshot.SnapshotReader;
import java.util.Set;
import org.junit.jupiter.api.Test;

class EpochTest {
  private static final Signer SERVER = new Signer();
  private static final Broker BROKER = new Broker("standalone", Set.of(), Set.of(), null);

  private final Cache<Request, Decision> kept = Caffeine.newBuilder().build();

  /** Lets alice produce from the time 1000 until 2000. */
  private static Snapshot snapshot() throws Exception {
    String policy =
        """
        {"name":"p","access":2,"subjects":["group:staff"],\
        "resources":[["t"]],"from":1000,"until":2000}""";
    return SnapshotReader.read(
        SERVER.snapshot(Signer.payload(1, 1, policy)), SERVER.token("s1"), null);
  }

  private static Request list(String namespace) {
    var resource = Resource.namespace("t", namespace);
    return new Request(
        "alice",
        "namespace.GET_TOPICS",
        resource,
        null,
        null,
        Credential.OTHER,
        Request.Purpose.OWN);
  }

  @Test
  void endsWithItsSnapshotAndWhenAPolicyStartsOrEnds() throws Exception {
    Snapshot snapshot = snapshot();
    var before = new Epoch(snapshot, BROKER, 500, kept);
    assertThat(before.lasts(snapshot, 999)).isTrue();
    assertThat(before.lasts(snapshot, 1000)).isFalse();
    var during = new Epoch(snapshot, BROKER, 1000, kept);
    assertThat(during.lasts(snapshot, 1999)).isTrue();
    assertThat(during.lasts(snapshot, 2000)).isFalse();
    assertThat(during.lasts(snapshot(), 1500)).isFalse();
    assertThat(during.lasts(null, 1500)).isFalse();
  }

  @Test
  void ignoresKeptDecisionsWhenTheClockIsSetBack() throws Exception {
    var epoch = new Epoch(snapshot(), BROKER, 1500, kept);
    assertThat(epoch.decide(list("x"), 1500).allowed()).isTrue();
    assertThat(epoch.decide(list("x"), 900).allowed()).isFalse();
  }

  @Test
  void keepsDecisionsButNotOfHugeNames() throws Exception {
    var epoch = new Epoch(snapshot(), BROKER, 1500, kept);
    assertThat(epoch.decide(list("x"), 1500)).isSameAs(epoch.decide(list("x"), 1501));
    assertThat(epoch.decide(list("x".repeat(2000)), 1500).allowed()).isTrue();
    assertThat(kept.asMap()).containsOnlyKeys(list("x"));
  }
}
