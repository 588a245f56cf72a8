package io.beamgate.pulsar.engine;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.List;
import java.util.concurrent.ThreadLocalRandom;

/**
 * A tree of patterns, with sorted entries at each node, that finds the children which match a name
 * without trying each. A child is filed under its {@linkplain Pattern#anchor anchor}.
 *
 * <p>What a lookup costs is its reads of cold memory. So the tree is packed into one array, each
 * node followed by all that is below it, and a node is known by its place there:
 *
 * <pre>
 * node:  NEXT, TABLE, ENTRIES, ANCHOR, CHECK, the anchor's text at a byte a character, the entries
 * table: how many anchors, the anchors, a mask, open-addressed pairs of a key and a node
 * </pre>
 */
final class PatternTree {
  static final int ROOT = 0;

  /** The next sibling with the same key. */
  private static final int NEXT = 0;

  /** The table of the children. */
  private static final int TABLE = 1;

  private static final int ENTRIES = 2;
  private static final int ANCHOR = 3;

  /**
   * The length of the text. If negative, the node has no text, which is not Latin-1 or does not
   * settle a match, and this is the complement of its place in {@link #patterns}.
   */
  private static final int CHECK = 4;

  private static final int TEXT = 5;
  private static final int NONE = 0;
  private static final long MIXER = 0x9e3779b97f4a7c15L;

  /** So that nobody can choose names that crowd one end of a table. */
  private final long seed = ThreadLocalRandom.current().nextLong();

  private final List<Pattern> patterns = new ArrayList<>();
  private int[] cells = new int[64];
  private int used;

  PatternTree(Branch root) {
    pack(root);
    cells = Arrays.copyOf(cells, used);
  }

  /** Appends to {@code found} each child that matches. */
  void collect(int parent, String name, String user, IntList found) {
    int table = cells[parent + TABLE];
    for (int at = table == NONE ? 0 : cells[table]; at > 0; at--) {
      collect(table, cells[table + at], name, user, found);
    }
  }

  /** Appends to {@code found} each child that spells the name out. */
  void collectLiterals(int parent, String name, IntList found) {
    if (cells[parent + TABLE] != NONE) {
      collect(cells[parent + TABLE], Pattern.WHOLE, name, "", found);
    }
  }

  int entries(int node) {
    return cells[node + ENTRIES];
  }

  long entry(int node, int index) {
    int at = firstEntry(node) + 2 * index;
    return (long) cells[at] << Integer.SIZE | Integer.toUnsignedLong(cells[at + 1]);
  }

  /** The index of a node's first entry that is not below {@code least}. */
  int search(int node, long least) {
    int low = 0;
    int high = entries(node);
    while (low < high) {
      int middle = (low + high) >>> 1;
      if (entry(node, middle) < least) {
        low = middle + 1;
      } else {
        high = middle;
      }
    }
    return low;
  }

  private void collect(int table, int anchor, String name, String user, IntList found) {
    int length = anchor == Pattern.WHOLE ? name.length() : Math.abs(anchor);
    if (length > name.length()) {
      return;
    }
    int start = anchor < 0 ? name.length() - length : 0;
    int slot = slotOf(table, keyOf(anchor, name, start, length));
    for (int node = cells[slot + 1]; node != NONE; node = cells[node + NEXT]) {
      int check = cells[node + CHECK];
      if (cells[node + ANCHOR] == anchor
          && (check < 0
              ? patterns.get(~check).matches(name, user)
              : check == length && spells(node, name, start, length))) {
        found.add(node);
      }
    }
  }

  private boolean spells(int node, String name, int start, int length) {
    int differences = 0;
    for (int at = 0; at < length; at++) {
      int character = (cells[node + TEXT + (at >> 2)] >>> (Byte.SIZE * at)) & 0xff;
      differences |= character ^ name.charAt(start + at);
    }
    return differences == 0;
  }

  private int firstEntry(int node) {
    return node + TEXT + cellsFor(Math.max(0, cells[node + CHECK]));
  }

  private static int cellsFor(int characters) {
    return (characters + 3) >> 2;
  }

  /** Where a key is in a table, or else the empty slot where it would go. */
  private int slotOf(int table, int key) {
    int mask = cells[table + cells[table] + 1];
    int slots = table + cells[table] + 2;
    for (int probe = key; ; probe++) {
      int slot = slots + 2 * (probe & mask);
      if (cells[slot] == key || cells[slot + 1] == NONE) {
        return slot;
      }
    }
  }

  /** A whole name keeps its hash, and a broker asks about the same roles and topics many times. */
  private int keyOf(int anchor, String name, int start, int length) {
    int hash = 0;
    if (anchor == Pattern.WHOLE) {
      hash = name.hashCode();
    } else {
      for (int at = start; at < start + length; at++) {
        hash = 31 * hash + name.charAt(at);
      }
    }
    long mixed = (seed ^ (((long) anchor << Integer.SIZE) + hash)) * MIXER;
    return (int) (((mixed ^ (mixed >>> Integer.SIZE)) * MIXER) >>> Integer.SIZE);
  }

  private static boolean isLatin1(String text) {
    int bits = 0;
    for (int at = 0; at < text.length(); at++) {
      bits |= text.charAt(at);
    }
    return bits <= 0xff;
  }

  private int pack(Branch branch) {
    Pattern pattern = branch.pattern;
    boolean isSpelled = pattern.isSettledByAnchor() && isLatin1(pattern.anchorText());
    String text = isSpelled ? pattern.anchorText() : "";
    long[] entries = branch.sortedEntries();
    int node = reserve(TEXT + cellsFor(text.length()) + 2 * entries.length);
    cells[node + ENTRIES] = entries.length;
    cells[node + ANCHOR] = pattern.anchor();
    cells[node + CHECK] = isSpelled ? text.length() : ~patterns.size();
    if (!isSpelled) {
      patterns.add(pattern);
    }
    for (int at = 0; at < text.length(); at++) {
      cells[node + TEXT + (at >> 2)] |= text.charAt(at) << (Byte.SIZE * at);
    }
    int next = firstEntry(node);
    for (long entry : entries) {
      cells[next++] = (int) (entry >> Integer.SIZE);
      cells[next++] = (int) entry;
    }
    if (!branch.children().isEmpty()) {
      int table = packTable(branch.children());
      cells[node + TABLE] = table;
    }
    return node;
  }

  private int packTable(Collection<Branch> children) {
    var distinct = new IntList();
    children.forEach(child -> distinct.addIfAbsent(child.pattern.anchor()));
    int[] anchors = distinct.toArray();
    int slots = 2 * Integer.highestOneBit(children.size() * 3 / 2);
    int table = reserve(anchors.length + 2 + 2 * slots);
    cells[table] = anchors.length;
    System.arraycopy(anchors, 0, cells, table + 1, anchors.length);
    cells[table + anchors.length + 1] = slots - 1;
    for (Branch child : children) {
      String text = child.pattern.anchorText();
      int key = keyOf(child.pattern.anchor(), text, 0, text.length());
      int node = pack(child);
      int slot = slotOf(table, key);
      cells[node + NEXT] = cells[slot + 1];
      cells[slot] = key;
      cells[slot + 1] = node;
    }
    return table;
  }

  /** May replace {@link #cells}. */
  private int reserve(int count) {
    if (used + count > cells.length) {
      cells = Arrays.copyOf(cells, 2 * (used + count));
    }
    used += count;
    return used - count;
  }
}
