package io.beamgate.pulsar.engine;

import com.fasterxml.jackson.annotation.JsonProperty;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** What a snapshot says, as {@code src/policy/compiled.ts} defines and explains it. */
public record CompiledService(
    Mode mode,
    Map<String, Mode> tenantModes,
    List<Revocation> revocations,
    Map<String, Demand> operations,
    List<List<String>> systemTopics) {

  /** The subject that stands for "may have any token group". */
  static final String UNKNOWN_GROUPS = "unknown token groups";

  /** Who decides. */
  public enum Mode {
    @JsonProperty("enforce")
    ENFORCE,
    @JsonProperty("shadow")
    SHADOW,
    @JsonProperty("off")
    OFF
  }

  /** A user alone, a token with or without its user, or a user and a time. */
  public record Revocation(@Nullable String user, @Nullable String token, @Nullable Long before) {}

  /** An entry of the operation table. Access types are bit masks. */
  public record Demand(Target on, int needs, Reach reach, int blockedBy, @Nullable Opening open) {}

  /** What an operation is decided on. */
  public enum Target {
    @JsonProperty("own-cluster")
    OWN_CLUSTER(0),
    @JsonProperty("cluster")
    CLUSTER(0),
    @JsonProperty("tenant")
    TENANT(1),
    @JsonProperty("namespace")
    NAMESPACE(2),
    @JsonProperty("topic")
    TOPIC(3);

    final int depth;

    Target(int depth) {
      this.depth = depth;
    }
  }

  /** How far an operation reaches from the resource that it names. */
  public enum Reach {
    @JsonProperty("named")
    NAMED,
    @JsonProperty("any-subscription")
    ANY_SUBSCRIPTION,
    @JsonProperty("anything-inside")
    ANYTHING_INSIDE,
    @JsonProperty("everything-inside")
    EVERYTHING_INSIDE
  }

  /** A topic on which an operation is open to whoever has one of these access types anywhere. */
  public record Opening(List<String> topic, int to) {}

  /** Whoever matches one of the user patterns, or has one of the token groups. */
  public record Subject(
      String name, @Nullable List<String> users, @Nullable List<String> tokenGroups) {

    /** One that a snapshot does not define, because its name says all. */
    static Subject of(String name) {
      int colon = name.indexOf(':');
      List<String> rest = List.of(name.substring(colon + 1));
      return switch (colon < 0 ? name : name.substring(0, colon)) {
        case "user" -> new Subject(name, rest, null);
        case "token-group" -> new Subject(name, null, rest);
        case "everyone" -> new Subject(name, List.of("*"), null);
        case UNKNOWN_GROUPS -> new Subject(name, null, null);
        default -> throw new IllegalArgumentException("`" + name + "` is not defined");
      };
    }
  }

  /** A policy. It refers to each {@link Subject} by name. */
  public record CompiledPolicy(
      String name,
      boolean deny,
      boolean disabled,
      int access,
      List<String> subjects,
      @Nullable List<List<String>> resources,
      @Nullable List<String> clusters,
      @Nullable List<String> subscriptions,
      @Nullable List<String> addresses,
      @Nullable Long from,
      @Nullable Long until,
      @Nullable List<String> exceptSubjects,
      @Nullable List<List<String>> exceptResources,
      @Nullable List<String> exceptAddresses) {

    /** Without its name, subjects and resources. */
    CompiledPolicy conditionsAlone() {
      return new CompiledPolicy(
          "",
          deny,
          false,
          access,
          List.of(),
          null,
          null,
          subscriptions,
          addresses,
          from,
          until,
          exceptSubjects,
          exceptResources,
          exceptAddresses);
    }
  }
}
