package io.beamgate.pulsar.engine;

import java.util.Arrays;

/** A growing list of numbers, without the boxes. */
final class IntList {
  private int[] items = new int[4];
  private int size;

  void add(int item) {
    if (size == items.length) {
      items = Arrays.copyOf(items, 2 * size);
    }
    items[size++] = item;
  }

  void addIfAbsent(int item) {
    for (int at = 0; at < size; at++) {
      if (items[at] == item) {
        return;
      }
    }
    add(item);
  }

  int size() {
    return size;
  }

  int get(int at) {
    return items[at];
  }

  int[] toArray() {
    return Arrays.copyOf(items, size);
  }
}
