package io.beamgate.pulsar.engine;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Finds the rules that apply to a client, in time that does not grow with the other rules. Its
 * entries are pairs of a subject's number and a rule's, and the root has those of every rule.
 */
final class RuleIndex {
  /** Past this many subjects and resources both, a rule is not filed under each pair of them. */
  private static final int WIDE = 8;

  private static final int ANY_SUBJECT = -1;
  private static final int[] ANY_SUBJECT_ONLY = {ANY_SUBJECT};

  private final Rule[] rules;
  private final int[][] subjects;
  private final int[][] exceptSubjects;
  private final PatternTree tree;

  RuleIndex(List<Rule> listed, SubjectNumbers numbers) {
    rules = listed.toArray(Rule[]::new);
    subjects = new int[rules.length][];
    exceptSubjects = new int[rules.length][];
    var root = new Branch();
    for (int at = 0; at < rules.length; at++) {
      subjects[at] = numbers.assign(rules[at].subjects);
      exceptSubjects[at] = numbers.assign(rules[at].exceptSubjects);
      file(at, root);
    }
    tree = new PatternTree(root);
  }

  /** Those with a resource that covers this one. One rule may come more than once. */
  List<Rule> covering(Resource resource, Client client) {
    List<Rule> found = new ArrayList<>();
    var nodes = new Numbers();
    nodes.add(PatternTree.ROOT);
    int next = descend(nodes, 0, resource.tenant(), client.user);
    next = descend(nodes, next, resource.namespace(), client.user);
    descend(nodes, next, resource.topic(), client.user);
    for (int at = 1; at < nodes.size(); at++) {
      collect(nodes.get(at), client, found);
    }
    return found;
  }

  /** All of them, wherever their resources are. One rule may come more than once. */
  List<Rule> all(Client client) {
    List<Rule> found = new ArrayList<>();
    collect(PatternTree.ROOT, client, found);
    return found;
  }

  private void file(int rule, Branch root) {
    List<ResourcePattern> resources = rules[rule].resources;
    boolean isWide = Math.min(subjects[rule].length, resources.size()) > WIDE;
    file(rule, subjects[rule], root);
    for (ResourcePattern resource : resources) {
      file(
          rule,
          isWide ? ANY_SUBJECT_ONLY : subjects[rule],
          root.child(resource.tenant()).child(resource.namespace()).child(resource.topic()));
    }
  }

  private static void file(int rule, int[] subjects, Branch branch) {
    for (int subject : subjects) {
      branch.add(entry(subject, rule));
    }
  }

  /**
   * Appends the matching children of the nodes from {@code start} on, and says where they begin.
   */
  private int descend(Numbers nodes, int start, @Nullable String name, String user) {
    int end = nodes.size();
    for (int at = start; name != null && at < end; at++) {
      tree.collect(nodes.get(at), name, user, nodes);
    }
    return end;
  }

  private void collect(int node, Client client, List<Rule> found) {
    if (tree.entries(node) == 0) {
      return;
    }
    collect(node, ANY_SUBJECT, client, found);
    for (int subject : client.possibly) {
      collect(node, subject, client, found);
    }
  }

  private void collect(int node, int subject, Client client, List<Rule> found) {
    // A rule filed under a subject that the client surely is needs no look at its subjects.
    boolean isNamed = subject != ANY_SUBJECT && client.isCertain();
    int at = tree.search(node, entry(subject, 0));
    for (; at < tree.entries(node) && tree.entry(node, at) >> Integer.SIZE == subject; at++) {
      int number = (int) tree.entry(node, at);
      Rule rule = rules[number];
      if ((isNamed || intersect(subjects[number], rule.deny ? client.possibly : client.surely))
          && !intersect(exceptSubjects[number], rule.deny ? client.surely : client.possibly)
          && rule.admits(client)) {
        found.add(rule);
      }
    }
  }

  private static boolean intersect(int[] sorted, int[] others) {
    for (int other : others) {
      if (Arrays.binarySearch(sorted, other) >= 0) {
        return true;
      }
    }
    return false;
  }

  private static long entry(int subject, int rule) {
    return (long) subject << Integer.SIZE | rule;
  }
}
