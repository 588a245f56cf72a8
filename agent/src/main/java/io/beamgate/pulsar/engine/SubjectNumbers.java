package io.beamgate.pulsar.engine;

import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BiConsumer;

/** Numbers the subjects that policies name, so that an index can hold them in its cells. */
final class SubjectNumbers {
  /** The number of {@link CompiledService#UNKNOWN_GROUPS}. */
  static final int UNKNOWN_GROUPS = 0;

  private static final int[] NOBODY = {};

  private final Map<String, Integer> byName =
      new HashMap<>(Map.of(CompiledService.UNKNOWN_GROUPS, UNKNOWN_GROUPS));

  /** The numbers of these subjects, ascending. One not seen before gets the next. */
  int[] assign(List<String> names) {
    if (names.isEmpty()) {
      return NOBODY;
    }
    int[] numbers = new int[names.size()];
    for (int at = 0; at < numbers.length; at++) {
      numbers[at] = byName.computeIfAbsent(names.get(at), name -> byName.size());
    }
    Arrays.sort(numbers);
    return numbers;
  }

  void forEach(BiConsumer<String, Integer> action) {
    byName.forEach(action);
  }
}
