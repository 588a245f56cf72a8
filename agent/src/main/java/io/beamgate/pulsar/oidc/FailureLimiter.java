package io.beamgate.pulsar.oidc;

import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.Executor;
import java.util.function.Consumer;

/**
 * Passes on each new cause of failure at once, and its repeats as one count at the end of a window.
 * Each error code has its own allowance of causes, so a flood of one kind hides no other.
 */
final class FailureLimiter {
  static final int CAUSES_PER_CODE = 20;

  private final Executor atWindowEnd;
  private final Consumer<SignInFailure> sink;
  private final Map<String, Set<SignInFailure>> causesByCode = new HashMap<>();
  private final Map<SignInFailure, SignInFailure> held = new LinkedHashMap<>();

  FailureLimiter(Executor atWindowEnd, Consumer<SignInFailure> sink) {
    this.atWindowEnd = atWindowEnd;
    this.sink = sink;
  }

  synchronized void add(SignInFailure failure) {
    if (causesByCode.isEmpty()) {
      atWindowEnd.execute(this::endWindow);
    }
    Set<SignInFailure> causes =
        causesByCode.computeIfAbsent(failure.code(), code -> new HashSet<>());
    if (causes.contains(failure.cause())) {
      hold(failure);
    } else if (causes.size() < CAUSES_PER_CODE) {
      causes.add(failure.cause());
      sink.accept(failure);
    } else {
      String detail = "more causes than are recorded one by one";
      hold(
          new SignInFailure(
              failure.time(), failure.time(), 1, failure.code(), detail, null, null, null));
    }
  }

  private void hold(SignInFailure failure) {
    held.merge(failure.cause(), failure, SignInFailure::plus);
  }

  private synchronized void endWindow() {
    held.values().forEach(sink);
    held.clear();
    causesByCode.clear();
  }
}
