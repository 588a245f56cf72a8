package io.beamgate.pulsar.cutoff;

import static java.util.concurrent.CompletableFuture.allOf;
import static java.util.concurrent.CompletableFuture.completedFuture;
import static java.util.concurrent.TimeUnit.SECONDS;

import io.beamgate.pulsar.audit.Audit;
import io.beamgate.pulsar.audit.DecidedRequest;
import io.beamgate.pulsar.decision.Decider;
import io.beamgate.pulsar.decision.Verdict;
import io.beamgate.pulsar.request.PulsarCheck;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.LongAdder;
import org.apache.pulsar.broker.authorization.AuthorizationProvider;
import org.apache.pulsar.broker.service.TransportCnx;

/** Decides attached clients anew, and disconnects those that would not be let in now. */
public final class CutOffPass {
  /**
   * How long a walk waits for slow verdicts, and again for disconnections. The next one follows up.
   */
  private static final long PATIENCE_SECONDS = 2;

  private final LongAdder cutOffs = new LongAdder();
  private final Decider decider;
  private final AuthorizationProvider grants;
  private final Audit audit;

  /** Those refused by the last pass, which may still be closing and must not be recorded twice. */
  private Set<Object> refused = Set.of();

  /** {@code grants} is Pulsar's own provider. */
  public CutOffPass(Decider decider, AuthorizationProvider grants, Audit audit) {
    this.decider = decider;
    this.grants = grants;
    this.audit = audit;
  }

  long cutOffs() {
    return cutOffs.sum();
  }

  /**
   * With {@code census}, also records the clients that stay. Whatever may have left a refused
   * client attached is added to {@code failures}.
   */
  void over(List<Attachment> clients, boolean census, List<String> failures) {
    List<CompletableFuture<Verdict>> verdicts = clients.stream().map(this::decide).toList();
    await(verdicts);

    Set<Object> refusedNow = Collections.newSetFromMap(new IdentityHashMap<>());
    var leaving = new IdentityHashMap<TransportCnx, List<Attachment>>();
    var cut = new ArrayList<DecidedRequest>();
    var staying = new HashMap<DecidedRequest, Long>();
    for (int i = 0; i < clients.size(); i++) {
      Attachment client = clients.get(i);
      Verdict verdict = verdicts.get(i).getNow(null);
      if (verdict == null) {
        failures.add("cannot decide a client of " + client.topic());
        continue;
      }
      // In mode shadow, a hiccup of the store that holds Pulsar's grants must not drop every
      // client. A revoked one never gets here, since Pulsar is not asked about it.
      if (verdict.failure() != null) {
        continue;
      }
      DecidedRequest access = verdict.access();
      if (!access.allowed()) {
        leaving.computeIfAbsent(client.connection(), unused -> new ArrayList<>()).add(client);
        if (refusedNow.add(client.handle()) && !refused.contains(client.handle())) {
          cut.add(access);
        }
      } else if (census) {
        staying.merge(access, 1L, Long::sum);
      }
    }
    refused = refusedNow;
    cutOffs.add(cut.size());

    long now = System.currentTimeMillis();
    // First, since writing the records would take the processor from the connections' threads.
    var closing = leaving.values().stream().map(CutOffPass::disconnectAll).toList();
    await(closing);
    if (closing.stream().anyMatch(it -> !it.isDone() || it.isCompletedExceptionally())) {
      failures.add("some clients have not been disconnected yet");
    }
    if (!cut.isEmpty()) {
      audit.cutOff(cut, now);
    }
    if (census) {
      audit.connected(staying, now);
    }
  }

  private CompletableFuture<Verdict> decide(Attachment client) {
    return decider.decide(
        PulsarCheck.topic(client.operation(), client.topic()),
        client.role(),
        client.data(),
        () ->
            grants.allowTopicOperationAsync(
                client.topic(), client.role(), client.operation(), client.data()));
  }

  /** In one turn of their connection's thread, which then sends the notices in one write. */
  private static CompletableFuture<?> disconnectAll(List<Attachment> clients) {
    return completedFuture(clients)
        .thenComposeAsync(
            all ->
                allOf(
                    all.stream().map(CutOffPass::disconnect).toArray(CompletableFuture<?>[]::new)),
            clients.get(0).connection()::execute);
  }

  /** One client's failure must not spare the rest. */
  private static CompletableFuture<?> disconnect(Attachment client) {
    try {
      return client.disconnect().get();
    } catch (RuntimeException | Error e) {
      return CompletableFuture.failedFuture(e);
    }
  }

  private static void await(List<? extends CompletableFuture<?>> futures) {
    var open = futures.stream().filter(each -> !each.isDone()).toArray(CompletableFuture<?>[]::new);
    allOf(open)
        .exceptionally(unused -> null)
        .completeOnTimeout(null, PATIENCE_SECONDS, SECONDS)
        .join();
  }
}
