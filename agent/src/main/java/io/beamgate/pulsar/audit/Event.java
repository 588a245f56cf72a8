package io.beamgate.pulsar.audit;

import com.fasterxml.jackson.core.JsonGenerator;
import io.beamgate.pulsar.engine.Credential;
import io.beamgate.pulsar.engine.Decision;
import io.beamgate.pulsar.oidc.SignInFailure;
import java.io.IOException;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** An entry of the audit trail; docs/reference/protocol.md describes its fields. */
sealed interface Event {
  /** The fields that every kind has. */
  record Head(String kind, long time, long count, boolean allowed, String reason) {}

  Head head();

  /**
   * The service whose snapshot decided it. Any other event belongs to that of the agent's token.
   */
  default @Nullable String serviceId() {
    return null;
  }

  /** Writes the fields that not every kind has. */
  void writeDetails(JsonGenerator json) throws IOException;

  /** Whether it is the one record of a change, and so is kept as long as a refusal. */
  default boolean isChange() {
    return false;
  }

  /** An event with what is known of the broker that recorded it. */
  record Placed(Event event, String cluster, boolean internal) implements Event {
    @Override
    public Head head() {
      return event.head();
    }

    @Override
    public @Nullable String serviceId() {
      return event.serviceId();
    }

    @Override
    public boolean isChange() {
      return event.isChange();
    }

    @Override
    public void writeDetails(JsonGenerator json) throws IOException {
      event.writeDetails(json);
      write(json, "brokerCluster", cluster);
      if (internal) {
        json.writeBooleanField("internal", true);
      }
    }
  }

  /** Of kind {@code access}, {@code included}, {@code connected} or {@code cut-off}. */
  record Decided(
      String kind,
      DecidedRequest access,
      long time,
      long lastTime,
      long count,
      @Nullable RestCall call)
      implements Event {
    private static final int MAX_GROUPS = 256;

    Decided(String kind, DecidedRequest access, long time, long lastTime, long count) {
      this(kind, access, time, lastTime, count, null);
    }

    static Decided once(String kind, DecidedRequest access, long time) {
      return new Decided(kind, access, time, time, 1);
    }

    @Override
    public Head head() {
      return new Head(kind, time, count, access.allowed(), access.decision().reason().code());
    }

    @Override
    public @Nullable String serviceId() {
      return access.serviceId();
    }

    /** Messages sent by REST can be many, and must not crowd refusals out. */
    @Override
    public boolean isChange() {
      return call != null && !access.operation().equals("topic.PRODUCE");
    }

    @Override
    public void writeDetails(JsonGenerator json) throws IOException {
      Decision decision = access.decision();
      json.writeNumberField("lastTime", lastTime);
      write(json, "policy", decision.policy());
      if (access.revision() != DecidedRequest.NO_REVISION) {
        json.writeNumberField("revision", access.revision());
      }
      write(json, "user", access.user());
      write(json, "operation", access.operation());
      write(json, "resource", access.resource());
      write(json, "cluster", access.cluster());
      write(json, "subscription", access.subscription());
      write(json, "address", access.address() == null ? null : Text.of(access.address()));
      if (access.credential() instanceof Credential.Token token) {
        write(json, "token", token.id());
        writeGroups(json, token.groups());
      } else if (access.credential() instanceof Credential.Unknown) {
        write(json, "token", "unknown");
        writeGroups(json, null);
      } else {
        json.writeBooleanField("otherCredential", true);
      }
      if (decision.shadowed()) {
        json.writeBooleanField("shadow", decision.allowed());
      }
      if (call != null) {
        write(json, "method", call.method());
        write(json, "path", call.path());
        if (call.status() != RestCall.UNANSWERED) {
          json.writeNumberField("status", call.status());
        }
      }
    }

    private static void writeGroups(JsonGenerator json, @Nullable List<String> groups)
        throws IOException {
      if (groups == null) {
        write(json, "tokenGroups", "unknown");
        return;
      }
      json.writeArrayFieldStart("tokenGroups");
      for (String group : groups.subList(0, Math.min(groups.size(), MAX_GROUPS))) {
        json.writeString(Text.clip(group));
      }
      json.writeEndArray();
    }
  }

  /** Tokens were rejected. */
  record SignIn(SignInFailure failure) implements Event {
    @Override
    public Head head() {
      return new Head("sign-in", failure.time(), failure.count(), false, failure.code());
    }

    @Override
    public void writeDetails(JsonGenerator json) throws IOException {
      json.writeNumberField("lastTime", failure.lastTime());
      write(json, "detail", failure.detail());
      write(json, "user", failure.user());
      write(json, "token", failure.token());
      write(json, "address", failure.address());
    }
  }

  /** Events whose counts add up to {@code count} were dropped. */
  record Lost(long time, long count) implements Event {
    @Override
    public Head head() {
      return new Head("lost", time, count, false, "lost");
    }

    @Override
    public void writeDetails(JsonGenerator json) {}
  }

  /** The run before this one may have lost events. Its count is 1, the least that an event has. */
  record UncleanStop(long time) implements Event {
    static final String DETAIL =
        "the broker's previous run did not end cleanly, so an unknown number of its last events"
            + " may be missing";

    @Override
    public Head head() {
      return new Head("lost", time, 1, false, "unclean-stop");
    }

    @Override
    public void writeDetails(JsonGenerator json) throws IOException {
      write(json, "detail", DETAIL);
    }
  }

  private static void write(JsonGenerator json, String name, @Nullable String text)
      throws IOException {
    if (text != null) {
      json.writeStringField(name, Text.clip(text));
    }
  }
}
