package io.beamgate.bench;

import com.fasterxml.jackson.databind.ObjectMapper;
import io.prometheus.client.CollectorRegistry;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.function.BooleanSupplier;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.Level;
import org.openjdk.jmh.annotations.OperationsPerInvocation;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.annotations.TearDown;
import org.openjdk.jmh.infra.IterationParams;
import org.openjdk.jmh.runner.IterationType;

/** Goes round a workload's requests in batches, and fails on the first wrong answer. */
@State(Scope.Benchmark)
public class ProviderBenchmark {
  /**
   * Few enough that the arguments are still in the processor's cache, like those of a command that
   * was just read. The JVM allocates past the outer caches, so hundreds would come from memory.
   */
  private static final int BATCH = 10;

  /** Holds the workloads. */
  @Param("")
  public String folder;

  @Param("")
  public String casbinModel;

  /** Who decides and on which workload, as in {@code pulsar:spread-10000}. */
  @Param("")
  public String trial;

  private final BooleanSupplier[] calls = new BooleanSupplier[BATCH];
  private final boolean[] expected = new boolean[BATCH];
  private List<Workload.Request> requests;
  private Decider decider;
  private int next;
  private double lost;

  @Setup(Level.Trial)
  public void load() throws IOException, ReflectiveOperationException {
    String[] parts = trial.split(":", 2);
    var file = Path.of(folder, parts[1] + ".json").toFile();
    var workload = new ObjectMapper().readValue(file, Workload.class);
    requests = workload.requests();
    decider =
        switch (parts[0]) {
          case "beamgate" -> ProviderDecider.beamgate(workload);
          case "pulsar" -> ProviderDecider.pulsar(workload);
          case "jcasbin" -> new CasbinDecider(workload, Files.readString(Path.of(casbinModel)));
          default -> throw new IllegalArgumentException("unknown trial `" + trial + "`");
        };
  }

  @Setup(Level.Invocation)
  public void prepare() {
    for (int at = 0; at < BATCH; at++) {
      var request = requests.get(next);
      next = (next + 1) % requests.size();
      calls[at] = decider.prepare(request);
      expected[at] = request.allowed();
    }
  }

  @Benchmark
  @OperationsPerInvocation(BATCH)
  public void decide() {
    for (int at = 0; at < BATCH; at++) {
      if (calls[at].getAsBoolean() != expected[at]) {
        var request = requests.get(Math.floorMod(next - BATCH + at, requests.size()));
        throw new AssertionError(trial + " disagrees on " + request);
      }
    }
  }

  /** An iteration in which the audit trail dropped events would not have measured it. */
  @TearDown(Level.Iteration)
  public void checkAudit(IterationParams iteration) {
    if (!trial.startsWith("beamgate")) {
      return;
    }
    double before = lost;
    lost = CollectorRegistry.defaultRegistry.getSampleValue("beamgate_audit_lost_events_total");
    if (lost > before && iteration.getType() == IterationType.MEASUREMENT) {
      throw new IllegalStateException("audit events lost: " + (lost - before));
    }
  }

  @TearDown(Level.Trial)
  public void close() throws Exception {
    decider.close();
  }
}
