package io.beamgate.pulsar.decision;

import static java.util.concurrent.CompletableFuture.completedFuture;

import io.beamgate.pulsar.audit.Access;
import io.beamgate.pulsar.engine.Credential;
import io.beamgate.pulsar.engine.Decision;
import io.beamgate.pulsar.engine.Reason;
import io.beamgate.pulsar.engine.Request;
import io.beamgate.pulsar.engine.Request.Purpose;
import io.beamgate.pulsar.link.Fault;
import io.beamgate.pulsar.request.Question;
import io.beamgate.pulsar.request.Requests;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import org.apache.pulsar.broker.authentication.AuthenticationDataSource;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/** Decides for new and for attached clients alike. It records nothing and never fails. */
public final class Judge {
  /** Puts the same question to Pulsar's own provider, which decides in mode {@code shadow}. */
  public interface Grants extends Supplier<CompletableFuture<Boolean>> {}

  private final Fault fault =
      new Fault(LoggerFactory.getLogger(Judge.class), "decide a request, and refuses it");
  private final Requests requests;
  private final Epochs epochs;
  private final boolean keepsDecisions;

  public Judge(Requests requests, Epochs epochs) {
    this(requests, epochs, true);
  }

  private Judge(Requests requests, Epochs epochs, boolean keepsDecisions) {
    this.requests = requests;
    this.epochs = epochs;
    this.keepsDecisions = keepsDecisions;
  }

  /** One for going through all clients, where filling the cache would take longer than deciding. */
  public Judge withoutCache() {
    return new Judge(requests, epochs, false);
  }

  public CompletableFuture<Verdict> judge(
      Question question,
      @Nullable String role,
      @Nullable AuthenticationDataSource data,
      Grants grants) {
    String user = role == null ? "" : role;
    try {
      CompletableFuture<Request> request = requests.of(question, user, data);
      if (request.isDone()) {
        return decide(question, request.join(), grants);
      }
      return request
          .thenCompose(known -> decide(question, known, grants))
          .exceptionally(error -> failed(question, user, error));
    } catch (RuntimeException | Error e) {
      return completedFuture(failed(question, user, e));
    }
  }

  private CompletableFuture<Verdict> decide(Question question, Request request, Grants grants) {
    long now = System.currentTimeMillis();
    Epoch epoch = epochs.at(now);
    Decision decision =
        keepsDecisions ? epoch.decide(request, now) : epoch.decideAfresh(request, now);
    long revision = epoch.revision();
    if (!decision.shadowed()) {
      var access = access(question, request, decision, revision, decision.allowed());
      return completedFuture(new Verdict(access, now, null));
    }
    return grants
        .get()
        .handle(
            (granted, failure) -> {
              boolean allowed = Boolean.TRUE.equals(granted);
              return new Verdict(
                  access(question, request, decision, revision, allowed), now, failure);
            });
  }

  private Verdict failed(Question question, String user, Throwable error) {
    fault.raised(error);
    var request =
        new Request(
            user,
            question.operation(),
            question.resource(),
            null,
            null,
            Credential.UNKNOWN,
            Purpose.OWN);
    var access = access(question, request, Decision.of(Reason.ERROR), Access.NO_REVISION, false);
    return new Verdict(access, System.currentTimeMillis(), null);
  }

  private static Access access(
      Question question, Request request, Decision decision, long revision, boolean allowed) {
    return new Access(
        request.user(),
        request.operation(),
        question.name(),
        request.resource().cluster(),
        request.subscription(),
        request.address(),
        request.credential(),
        request.purpose() == Purpose.WEBSOCKET,
        decision,
        revision,
        allowed);
  }
}
