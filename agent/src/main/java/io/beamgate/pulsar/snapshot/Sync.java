package io.beamgate.pulsar.snapshot;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import com.fasterxml.jackson.annotation.JsonInclude.Include;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.beamgate.pulsar.audit.Spool;
import io.beamgate.pulsar.link.AgentToken;
import io.beamgate.pulsar.link.Server;
import io.beamgate.pulsar.link.TokenFile;
import java.io.IOException;
import java.time.Duration;
import java.util.Objects;
import java.util.UUID;
import java.util.concurrent.CountDownLatch;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** The held request that carries the agent's status to the server, and new snapshots back. */
public final class Sync {
  private static final Duration HOLD = Duration.ofSeconds(20);
  private static final long SHORTEST_IDLE_ROUND_MS = 250;
  private static final ObjectMapper JSON =
      new ObjectMapper().setDefaultPropertyInclusion(Include.NON_NULL);

  private final String session = UUID.randomUUID().toString();
  private final CountDownLatch tried = new CountDownLatch(1);
  private final CountDownLatch received = new CountDownLatch(1);
  private final CountDownLatch saidFarewell = new CountDownLatch(1);
  private final Server server;
  private final TokenFile tokenFile;
  private final Snapshots snapshots;
  private final Spool spool;
  private final Supplier<Status> status;
  private final Runnable enforce;
  private @Nullable String refusal;
  private boolean inTouch;
  private volatile boolean stopping;
  private volatile long answeredAt;

  /**
   * {@code enforce} cuts off the clients that a new snapshot refuses; the status says if it could
   * not.
   */
  public Sync(
      Server server,
      TokenFile tokenFile,
      Snapshots snapshots,
      Spool spool,
      Supplier<Status> status,
      Runnable enforce) {
    this.server = server;
    this.tokenFile = tokenFile;
    this.snapshots = snapshots;
    this.spool = spool;
    this.status = status;
    this.enforce = enforce;
  }

  /** Sends one request and deals with its answer. The next request acknowledges it. */
  public void round() throws IOException, InterruptedException {
    long start = System.nanoTime();
    var before = version();
    try {
      exchange();
    } finally {
      tried.countDown();
    }
    if (Objects.equals(before, version())) {
      // Whatever answers at once with nothing new must not set this thread spinning.
      MILLISECONDS.sleep(SHORTEST_IDLE_ROUND_MS - (System.nanoTime() - start) / 1_000_000);
    }
  }

  /**
   * Waits for the server's first snapshot. An agent that has one from disk only gives the server
   * one chance to replace it.
   */
  public void awaitFirst(Duration patience) throws InterruptedException {
    (snapshots.current() == null ? received : tried).await(patience.toMillis(), MILLISECONDS);
  }

  /** Has every request from now on say that this agent is about to stop. It still takes changes. */
  public void stopping() {
    stopping = true;
  }

  /** Waits until the server has heard that. */
  public void awaitFarewell(Duration patience) throws InterruptedException {
    saidFarewell.await(patience.toMillis(), MILLISECONDS);
  }

  /** When the server last answered, or 0. */
  public long answeredAt() {
    return answeredAt;
  }

  private void exchange() throws IOException, InterruptedException {
    AgentToken token = tokenFile.reread();
    if (snapshots.follow(token)) {
      refusal = null;
      enforce.run();
    }
    snapshots.retrySave();
    Status reported = status.get();
    // After a failure the first answer is wanted at once, since it shows that the fault is over.
    boolean farewell = stopping;
    Duration hold = inTouch && !farewell ? HOLD : Duration.ZERO;
    inTouch = false;
    var answer =
        server.post(
            "sync",
            token,
            body(reported, hold, farewell),
            hold,
            () ->
                tokenFile.reread().equals(token)
                    && (hold.isZero() || (!stopping && status.get().equals(reported))));
    if (farewell) {
      saidFarewell.countDown();
    }
    inTouch = true;
    answeredAt = System.currentTimeMillis();
    refusal = null;
    if (answer.isPresent()) {
      try {
        snapshots.receive(answer.get(), enforce);
        received.countDown();
      } catch (RefusedSnapshotException e) {
        refusal = e.getMessage();
        inTouch = false;
        throw new IOException("refused its snapshot: " + refusal, e);
      }
    }
  }

  private byte[] body(Status reported, Duration hold, boolean farewell) throws IOException {
    ObjectNode body = JSON.valueToTree(reported);
    body.put("session", session)
        .putPOJO("formats", Head.FORMATS)
        .put("stopping", farewell)
        .put("waitMs", hold.toMillis())
        .put("spoolBytes", spool.bytes())
        .put("lostEvents", spool.lost());
    Snapshot held = snapshots.current();
    if (held != null) {
      body.putPOJO("snapshot", held.version()).putPOJO("parts", held.digests());
    }
    if (refusal != null) {
      body.putObject("refused").put("cause", refusal);
    }
    return JSON.writeValueAsBytes(body);
  }

  private Snapshot.@Nullable Version version() {
    Snapshot current = snapshots.current();
    return current == null ? null : current.version();
  }
}
