package io.beamgate.pulsar.decision;

import io.beamgate.pulsar.audit.DecidedRequest;
import io.beamgate.pulsar.engine.Reason;
import java.util.EnumMap;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.atomic.LongAdder;

/** How many requests were decided in each way since the start. */
public final class Tally {
  private final Map<Reason, LongAdder> enforced = new EnumMap<>(Reason.class);
  private final LongAdder[] shadowed = {
    new LongAdder(), new LongAdder(), new LongAdder(), new LongAdder()
  };

  Tally() {
    for (Reason reason : Reason.values()) {
      enforced.put(reason, new LongAdder());
    }
  }

  /** Requests that Beamgate settled for this reason. */
  public long enforced(Reason reason) {
    return enforcedBy(reason).sum();
  }

  /** Requests in mode {@code shadow} to which Pulsar and the policies gave these answers. */
  public long shadowed(boolean pulsar, boolean policies) {
    return shadowedBy(pulsar, policies).sum();
  }

  void count(DecidedRequest access) {
    var decision = access.decision();
    (decision.shadowed()
            ? shadowedBy(access.allowed(), decision.allowed())
            : enforcedBy(decision.reason()))
        .increment();
  }

  private LongAdder enforcedBy(Reason reason) {
    return Objects.requireNonNull(enforced.get(reason));
  }

  private LongAdder shadowedBy(boolean pulsar, boolean policies) {
    return shadowed[(pulsar ? 2 : 0) + (policies ? 1 : 0)];
  }
}
