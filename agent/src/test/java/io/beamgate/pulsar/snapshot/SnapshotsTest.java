package io.beamgate.pulsar.snapshot;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assumptions.assumeFalse;

import io.beamgate.pulsar.engine.Broker;
import io.beamgate.pulsar.engine.Credential;
import io.beamgate.pulsar.engine.Request;
import io.beamgate.pulsar.engine.Resource;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class SnapshotsTest {
  private static final Signer SERVER = new Signer();
  private static final String STAFF_PRODUCE =
      """
      {"name":"p","access":2,"subjects":["group:staff"],"resources":[["t"]]}""";

  @TempDir Path dir;

  private Snapshots start(@Nullable Path seed) {
    return new Snapshots(SERVER.token("s1"), dir.resolve("cache"), seed);
  }

  private static byte[] signed(long revision, long issuedAt) {
    return SERVER.snapshot(Signer.payload(revision, issuedAt, ""));
  }

  /** The snapshot as it is sent to an agent that lacks only the part which starts so. */
  private static byte[] headAnd(String payload, String start) {
    var lines = new String(SERVER.snapshot(payload), UTF_8).lines();
    return lines
        .filter(line -> !line.startsWith("{") || line.startsWith(start))
        .collect(joining("\n"))
        .getBytes(UTF_8);
  }

  private static Stream<String> producers(Snapshots snapshots) {
    var engine = requireNonNull(requireNonNull(snapshots.current()).engine());
    var broker = new Broker("standalone", Set.of(), Set.of(), null);
    var topic = Resource.topic("t", "ns", "x");
    return Stream.of("alice", "bob")
        .map(
            user ->
                new Request(
                    user,
                    "topic.PRODUCE",
                    topic,
                    null,
                    null,
                    Credential.OTHER,
                    Request.Purpose.OWN))
        .filter(request -> engine.decide(request, broker, 0).allowed())
        .map(Request::user);
  }

  private static long revision(Snapshots snapshots) {
    Snapshot current = snapshots.current();
    return current == null ? -1 : current.version().revision();
  }

  @Test
  void ordersSnapshotsByIssueAndNotByRevision() throws Exception {
    var snapshots = start(null);
    snapshots.receive(signed(5, 100), () -> {});
    assertThatThrownBy(() -> snapshots.receive(signed(6, 99), () -> {}))
        .hasMessageContaining("older");
    assertThat(revision(snapshots)).isEqualTo(5);
    snapshots.receive(signed(2, 101), () -> {});
    assertThat(revision(snapshots)).isEqualTo(2);
  }

  @Test
  void refusesASigningKeyOnceItsSuccessorIsSeen() throws Exception {
    var snapshots = start(null);
    var next = Signer.newKey();
    String certificate = Signer.certificate(SERVER.root, next, 2);
    snapshots.receive(SERVER.snapshot(Signer.payload(1, 100, ""), certificate, next), () -> {});
    assertThatThrownBy(() -> snapshots.receive(signed(2, 200), () -> {}))
        .hasMessageContaining("older");
  }

  @Test
  void verifiesEachSnapshotUnderACertificateThatItKnows() throws Exception {
    var snapshots = start(null);
    snapshots.receive(signed(1, 1), () -> {});
    String genuine = Signer.certificate(SERVER.root, SERVER.key, 1);
    var forger = Signer.newKey();
    for (String certificate : List.of(genuine, Signer.certificate(forger, forger, 1))) {
      byte[] forged = SERVER.snapshot(Signer.payload(2, 2, ""), certificate, forger);
      assertThatThrownBy(() -> snapshots.receive(forged, () -> {}))
          .hasMessageContaining("signature does not verify");
    }
  }

  @Test
  void takesOnlyThePartsThatChangedAndSavesThemAll() throws Exception {
    var snapshots = start(null);
    String first = Signer.payload(1, 1, STAFF_PRODUCE);
    snapshots.receive(SERVER.snapshot(first), () -> {});
    assertThat(producers(snapshots)).containsExactly("alice");

    String otherMember = Signer.payload(2, 2, STAFF_PRODUCE).replace("alice", "bob");
    snapshots.receive(headAnd(otherMember, "{\"subjects"), () -> {});
    assertThat(producers(snapshots)).containsExactly("bob");

    String revoked = otherMember.replace("tions\":[]", "tions\":[{\"user\":\"bob\"}]");
    snapshots.receive(headAnd(revoked, "{\"rules"), () -> {});
    assertThat(producers(snapshots)).isEmpty();
    snapshots.receive(headAnd(otherMember, "{\"rules"), () -> {});
    assertThat(producers(start(null))).containsExactly("bob");

    String noPolicy = Signer.payload(3, 3, "").replace("alice", "bob");
    snapshots.receive(headAnd(noPolicy, "{\"policies"), () -> {});
    assertThat(producers(snapshots)).isEmpty();
  }

  @Test
  void keepsWhatItHasWhenAPartIsWithheld() throws Exception {
    var snapshots = start(null);
    snapshots.receive(SERVER.snapshot(Signer.payload(1, 1, STAFF_PRODUCE)), () -> {});
    String next = Signer.payload(2, 2, "").replace("alice", "bob");
    assertThatThrownBy(() -> snapshots.receive(headAnd(next, "{\"subjects"), () -> {}))
        .hasMessageContaining("a part is missing");
    assertThat(producers(snapshots)).containsExactly("alice");
  }

  @Test
  void startsFromTheNewerOfItsCacheAndItsSeed() throws Exception {
    start(null).receive(signed(5, 100), () -> {});
    assertThat(revision(start(Files.write(dir.resolve("old"), signed(4, 90))))).isEqualTo(5);
    assertThat(revision(start(Files.write(dir.resolve("new"), signed(6, 110))))).isEqualTo(6);
    assertThat(revision(start(dir.resolve("absent")))).isEqualTo(5);
  }

  @Test
  void verifiesItsCacheAndItsSeed() throws Exception {
    byte[] foreign = new Signer().snapshot(Signer.payload(9, 900, ""));
    Files.write(Files.createDirectory(dir.resolve("cache")).resolve("snapshot"), foreign);
    assertThat(start(Files.write(dir.resolve("seed"), foreign)).current()).isNull();
  }

  @Test
  void savesItsSnapshotOnceItsFolderWorksAgain() throws Exception {
    Path obstacle = Files.createFile(dir.resolve("cache"));
    var snapshots = start(null);
    snapshots.receive(signed(5, 100), () -> {});
    assertThat(revision(snapshots)).isEqualTo(5);

    Files.delete(obstacle);
    snapshots.retrySave();

    assertThat(revision(start(null))).isEqualTo(5);
  }

  @Test
  void startsFromAReadOnlyFolderAndTakesChanges() throws Exception {
    start(null).receive(signed(5, 100), () -> {});
    Path cache = dir.resolve("cache");
    assertThat(cache.toFile().setReadOnly()).isTrue();
    assumeFalse(Files.isWritable(cache), "permissions do not bind root");

    var snapshots = start(null);
    assertThat(revision(snapshots)).isEqualTo(5);
    snapshots.receive(signed(6, 101), () -> {});
    assertThat(revision(snapshots)).isEqualTo(6);
  }

  @Test
  void dropsEverythingForAnotherServicesTokenOnly() throws Exception {
    var snapshots = start(null);
    snapshots.receive(signed(5, 100), () -> {});
    assertThat(snapshots.follow(SERVER.token("s1"))).isFalse();
    assertThat(revision(snapshots)).isEqualTo(5);
    assertThat(snapshots.follow(SERVER.token("s2"))).isTrue();
    assertThat(snapshots.current()).isNull();
    assertThat(start(null).current()).isNull();
  }
}
