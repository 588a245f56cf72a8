package io.beamgate.pulsar.engine;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class PatternTreeTest {
  private static final String USER = "ab";

  /** {@code Aa} and {@code BB} have one hash, and {@code š} has the low byte of {@code a}. */
  private static final List<String> PIECES =
      List.of("a", "b", "ab", "🙂", "-", "\\-", "*", "?", "\\*", "{user}", "ÿ", "Aa", "BB", "š");

  private static final List<String> CHARACTERS =
      List.of("a", "b", "🙂", "-", "*", "\0", "ÿ", "š", "Aa", "BB");

  private final Random random = new Random(1);

  private String anyOf(List<String> parts, int count) {
    return String.join("", random.ints(count, 0, parts.size()).mapToObj(parts::get).toList());
  }

  @Test
  void findsWhatTryingEachPatternFinds() {
    for (int size : new int[] {1, 2, 3, 5, 40, 2000}) {
      List<Pattern> patterns =
          Stream.generate(() -> new Pattern(anyOf(PIECES, 1 + random.nextInt(4))))
              .limit(size)
              .toList();
      var root = new Branch();
      IntStream.range(0, size).forEach(index -> root.child(patterns.get(index)).add(index));
      var tree = new PatternTree(root);

      for (int round = 0; round < 1000; round++) {
        String name = anyOf(CHARACTERS, random.nextInt(6));
        var nodes = new IntList();
        tree.collect(PatternTree.ROOT, name, USER, nodes);
        List<Integer> found = new ArrayList<>();
        for (int node : nodes.toArray()) {
          IntStream.range(0, tree.entries(node))
              .forEach(at -> found.add((int) tree.entry(node, at)));
        }
        found.sort(null);
        var matching = IntStream.range(0, size).filter(at -> patterns.get(at).matches(name, USER));
        assertThat(found).as(name).isEqualTo(matching.boxed().toList());
      }
    }
  }
}
