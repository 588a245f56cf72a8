package io.beamgate.pulsar.engine;

import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * A row for each place where a {@link RuleIndex} files a rule. The table is kept in columns, which
 * are small enough to stay in the processor's cache when the rules themselves are not.
 */
final class Filings {
  private final Rule[] rules;
  private final String[] names;
  private final Terms[] terms;
  private final @Nullable Pattern[] topics;
  private final int[][] subjects;
  private final int[][] exceptSubjects;
  private int size;

  Filings(int capacity) {
    rules = new Rule[capacity];
    names = new String[capacity];
    terms = new Terms[capacity];
    topics = new Pattern[capacity];
    subjects = new int[capacity][];
    exceptSubjects = new int[capacity][];
  }

  /** Returns the row. {@code topic} is what a topic must match, unless the place settles that. */
  int add(Rule rule, @Nullable Pattern topic, int[] included, int[] excepted) {
    rules[size] = rule;
    names[size] = rule.name;
    terms[size] = rule.terms;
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

  boolean names(int row, Client client) {
    return intersect(subjects[row], terms[row].deny ? client.possibly : client.surely);
  }

  /** Whether all else holds that does not depend on what the client asks for. */
  boolean admits(int row, Client client) {
    return terms[row].admit(client)
        && (terms[row].exceptSubjects.isEmpty()
            || !intersect(exceptSubjects[row], terms[row].deny ? client.surely : client.possibly));
  }

  Match match(int row) {
    return new Match(names[row], terms[row], this, row);
  }

  Rule rule(int row) {
    return rules[row];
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
