package io.beamgate.pulsar.snapshot;

import static io.beamgate.pulsar.snapshot.RefusedSnapshotException.require;
import static java.nio.charset.StandardCharsets.UTF_8;

import com.nimbusds.jose.JOSEException;
import io.beamgate.pulsar.link.AgentToken;
import java.io.IOException;
import java.security.GeneralSecurityException;
import java.text.ParseException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Reads a snapshot: a signed head, then a line for each part. docs/reference/protocol.md describes
 * it.
 */
public final class SnapshotReader {
  private static final String TYPE = "pulsar";

  private SnapshotReader() {}

  /**
   * Reads a snapshot, if it is signed by the token's server for the token's service.
   *
   * @param held the snapshot in force, whose parts the new one may leave out
   */
  public static Snapshot read(byte[] signed, AgentToken token, @Nullable Snapshot held)
      throws RefusedSnapshotException {
    Iterator<String> lines = linesOf(signed);
    require(lines.hasNext(), "it is empty");
    try {
      // Anyone can put a former root's certificate next to the public key of the new root.
      var trusted = held != null && held.isOf(token) ? held.certificate() : null;
      Head head = Head.verify(lines.next(), token, trusted);
      // The parts of another type of service are not ours to read.
      if (!TYPE.equals(head.type())) {
        return new Snapshot(head, null);
      }
      Body before = held == null ? null : held.body();
      List<Part> parts = gather(head, lines, before == null ? List.of() : before.parts);
      return new Snapshot(head, new Body(parts, before));
    } catch (ParseException
        | JOSEException
        | GeneralSecurityException
        | IOException
        | RuntimeException e) {
      throw damaged(e);
    }
  }

  /**
   * Reads a snapshot of the token's service under whichever root key it names. That is only for the
   * agent's own cache, which it may have written under an earlier token.
   */
  static Snapshot readCached(byte[] signed, AgentToken token) throws RefusedSnapshotException {
    Iterator<String> lines = linesOf(signed);
    require(lines.hasNext(), "it is empty");
    String fingerprint;
    try {
      fingerprint = Head.claimedFingerprint(lines.next());
    } catch (ParseException | JOSEException | RuntimeException e) {
      throw damaged(e);
    }
    return read(signed, new AgentToken(token.text(), fingerprint, token.serviceId()), null);
  }

  private static RefusedSnapshotException damaged(Exception cause) {
    return new RefusedSnapshotException("it is damaged, or not a snapshot: " + cause.getMessage());
  }

  /** Without what an editor may have put around them. */
  private static Iterator<String> linesOf(byte[] signed) {
    String text = new String(signed, UTF_8);
    return text.substring(text.startsWith("\uFEFF") ? 1 : 0)
        .lines()
        .map(String::strip)
        .filter(line -> !line.isEmpty())
        .iterator();
  }

  /** Exactly the parts that the head names. Nothing else is parsed. */
  private static List<Part> gather(Head head, Iterator<String> lines, List<Part> held)
      throws RefusedSnapshotException, GeneralSecurityException, IOException {
    Map<String, Part> known = new HashMap<>();
    held.forEach(part -> known.put(part.digest, part));
    while (lines.hasNext()) {
      String line = lines.next();
      String digest = Part.digestOf(line);
      require(head.parts().contains(digest), "it is damaged: a part is not as it was signed");
      if (!known.containsKey(digest)) {
        known.put(digest, new Part(digest, line));
      }
    }
    var parts = new ArrayList<Part>();
    for (String digest : head.parts()) {
      require(known.containsKey(digest), "it is damaged: a part is missing");
      parts.add(known.get(digest));
    }
    return parts;
  }
}
