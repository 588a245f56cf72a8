package io.beamgate.pulsar.snapshot;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.nio.file.StandardCopyOption.ATOMIC_MOVE;
import static java.nio.file.StandardOpenOption.WRITE;

import io.beamgate.pulsar.link.Fault;
import java.io.IOException;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/** The last good snapshot on disk, as it was signed, for a restart while the server is down. */
final class SnapshotCache {
  private final Fault fault =
      new Fault(LoggerFactory.getLogger(SnapshotCache.class), "write to `beamgate.cache.dir`");
  private final Path directory;
  private @Nullable Snapshot unsaved;

  SnapshotCache(Path directory) {
    this.directory = directory;
  }

  Path file() {
    return directory.resolve("snapshot");
  }

  /** If it cannot be saved, the one before is removed: a restart must not undo a revocation. */
  void save(Snapshot snapshot) {
    try {
      Path draft = Files.createTempFile(Files.createDirectories(directory), "snapshot", ".tmp");
      try {
        write(snapshot, draft);
        Files.move(draft, file(), ATOMIC_MOVE);
      } finally {
        Files.deleteIfExists(draft);
      }
      unsaved = null;
      fault.cleared();
    } catch (IOException e) {
      fault.raised(e);
      clear();
      unsaved = snapshot;
    }
  }

  /** Repeats a save that failed, since the next snapshot may be months away. */
  void retry() {
    if (unsaved != null) {
      save(unsaved);
    }
  }

  void clear() {
    unsaved = null;
    try {
      Files.deleteIfExists(file());
    } catch (IOException e) {
      fault.raised(e);
    }
  }

  private static void write(Snapshot snapshot, Path file) throws IOException {
    try (var channel = FileChannel.open(file, WRITE)) {
      var out = Channels.newOutputStream(channel);
      for (String line : snapshot.lines()) {
        out.write((line + "\n").getBytes(UTF_8));
      }
      channel.force(true);
    }
  }
}
