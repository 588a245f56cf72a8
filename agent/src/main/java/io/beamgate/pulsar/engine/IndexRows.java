package io.beamgate.pulsar.engine;

import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * A row for each place where a {@link ResourceIndex} files a policy. The table is kept in columns,
 * which are small enough to stay in the processor's cache when the policies themselves are not.
 */
final class IndexRows {
  private final IndexedPolicy[] policies;
  private final String[] names;
  private final PolicyConditions[] conditions;
  private final @Nullable Pattern[] topics;
  private final int[][] subjects;
  private final int[][] exceptSubjects;
  private int size;

  IndexRows(int capacity) {
    policies = new IndexedPolicy[capacity];
    names = new String[capacity];
    conditions = new PolicyConditions[capacity];
    topics = new Pattern[capacity];
    subjects = new int[capacity][];
    exceptSubjects = new int[capacity][];
  }

  /** Returns the row. {@code topic} is what a topic must match, unless the place settles that. */
  int add(IndexedPolicy policy, @Nullable Pattern topic, int[] included, int[] excepted) {
    policies[size] = policy;
    names[size] = policy.name;
    conditions[size] = policy.conditions;
    topics[size] = topic;
    subjects[size] = included;
    exceptSubjects[size] = excepted;
    return size++;
  }

  /** Whether a row speaks of this topic of its namespace or, given null, of the namespace. */
  boolean reaches(int row, @Nullable String topic, String user) {
    Pattern pattern = topics[row];
    return pattern == null || (topic != null && pattern.matches(topic, user));
  }

  boolean names(int row, Principal client) {
    return intersect(subjects[row], conditions[row].deny ? client.possibly : client.surely);
  }

  /** Whether all else holds that does not depend on what the client asks for. */
  boolean admits(int row, Principal client) {
    return conditions[row].admit(client)
        && (conditions[row].exceptSubjects.isEmpty()
            || !intersect(
                exceptSubjects[row], conditions[row].deny ? client.surely : client.possibly));
  }

  Match match(int row) {
    return new Match(names[row], conditions[row], this, row);
  }

  IndexedPolicy policy(int row) {
    return policies[row];
  }

  private static boolean intersect(int[] sorted, int[] others) {
    for (int other : others) {
      if (Arrays.binarySearch(sorted, other) >= 0) {
        return true;
      }
    }
    return false;
  }
}
