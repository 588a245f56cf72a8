package io.beamgate.pulsar.snapshot;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.ObjectReader;
import com.nimbusds.jose.util.Base64URL;
import io.beamgate.pulsar.engine.CompiledService;
import io.beamgate.pulsar.engine.IndexedPolicy;
import java.io.IOException;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A line of a snapshot, parsed once for all the snapshots that have it. */
final class Part {
  private record Content(
      @Nullable CompiledService rules,
      @Nullable List<CompiledService.Subject> subjects,
      @Nullable List<CompiledService.CompiledPolicy> policies) {}

  /** Strict about unknown fields: a condition left unread would allow too much. */
  private static final ObjectReader CONTENT = new ObjectMapper().readerFor(Content.class);

  final String digest;
  final String line;
  final @Nullable CompiledService rules;
  final List<CompiledService.Subject> subjects;
  final List<IndexedPolicy> policies;

  Part(String digest, String line) throws IOException {
    Content content = CONTENT.readValue(line);
    this.digest = digest;
    this.line = line;
    this.rules = content.rules();
    this.subjects = requireNonNullElse(content.subjects(), List.of());
    this.policies =
        content.policies() == null
            ? List.of()
            : content.policies().stream().map(IndexedPolicy::new).toList();
  }

  static String digestOf(String line) throws NoSuchAlgorithmException {
    byte[] digest = MessageDigest.getInstance("SHA-256").digest(line.getBytes(UTF_8));
    return Base64URL.encode(digest).toString();
  }
}
