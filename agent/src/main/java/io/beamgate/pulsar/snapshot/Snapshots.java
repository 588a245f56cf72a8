package io.beamgate.pulsar.snapshot;

import io.beamgate.pulsar.link.AgentToken;
import io.beamgate.pulsar.link.Server;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.atomic.LongAdder;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Holds the snapshot in force. One thread at a time changes it; any may read it. */
public final class Snapshots {
  private static final Logger log = LoggerFactory.getLogger(Snapshots.class);

  private final SnapshotCache cache;
  private final LongAdder refusals = new LongAdder();
  private AgentToken token;
  private volatile @Nullable Snapshot current;

  /** Starts from the newer of the cached snapshot and {@code seed}, of those that verify. */
  public Snapshots(AgentToken token, Path cacheDir, @Nullable Path seed) {
    this.token = token;
    this.cache = new SnapshotCache(cacheDir);
    if (Files.exists(cache.file())) {
      load(cache.file());
    }
    if (seed != null) {
      load(seed);
    }
  }

  public @Nullable Snapshot current() {
    return current;
  }

  /** How many snapshots the server has sent that were refused. */
  public long refusals() {
    return refusals.sum();
  }

  /** Goes on under this token. Returns whether it is another service's, which drops everything. */
  boolean follow(AgentToken next) {
    boolean moved = !next.sameService(token);
    token = next;
    if (moved) {
      log.warn("Beamgate was given a token of another service, and has dropped its snapshot");
      current = null;
      cache.clear();
    }
    return moved;
  }

  /** Puts a snapshot from the server in force, runs {@code enforce}, and only then saves it. */
  void receive(byte[] signed, Runnable enforce) throws RefusedSnapshotException {
    Snapshot next;
    try {
      next = adopt(signed, "the server");
    } catch (RefusedSnapshotException e) {
      refusals.increment();
      throw e;
    }
    try {
      enforce.run();
    } finally {
      cache.save(next);
    }
  }

  /** Saves the snapshot in force, if that has failed so far. */
  void retrySave() {
    cache.retry();
  }

  private void load(Path file) {
    try (var in = Files.newInputStream(file)) {
      adopt(in.readNBytes(Server.MAX_BYTES), file.toString());
    } catch (RefusedSnapshotException e) {
      log.warn("Beamgate does not use the snapshot in {}: {}", file, e.getMessage());
    } catch (IOException e) {
      log.warn("Beamgate cannot read the snapshot in {}: {}", file, e.toString());
    }
  }

  private Snapshot adopt(byte[] signed, String source) throws RefusedSnapshotException {
    Snapshot held = current;
    Snapshot next = SnapshotReader.read(signed, token, held);
    long revision = next.version().revision();
    if (held != null && next.version().isOlderThan(held.version())) {
      throw new RefusedSnapshotException(
          "it is older than the one in force, of revision %d (its own is %d)"
              .formatted(held.version().revision(), revision));
    }
    current = next;
    log.info("Beamgate applied revision {} of `{}` from {}", revision, next.service(), source);
    if (next.engine() == null) {
      log.error("Beamgate refuses all clients: `{}` is not of type `pulsar`", next.service());
    }
    return next;
  }
}
