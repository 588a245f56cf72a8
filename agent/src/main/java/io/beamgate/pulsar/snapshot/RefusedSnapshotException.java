package io.beamgate.pulsar.snapshot;

/** A snapshot is not to be used. The message says why, on one short line. */
public final class RefusedSnapshotException extends Exception {
  private static final long serialVersionUID = 1;
  private static final int MAX_LENGTH = 300;

  RefusedSnapshotException(String cause) {
    // A parser's message may quote whatever was sent.
    super(cause.substring(0, Math.min(cause.length(), MAX_LENGTH)).replaceAll("\\p{Cc}", " "));
  }

  static void require(boolean holds, String otherwise) throws RefusedSnapshotException {
    if (!holds) {
      throw new RefusedSnapshotException(otherwise);
    }
  }
}
