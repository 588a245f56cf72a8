package io.beamgate.pulsar.engine;

import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Finds the rules that apply to a client, in time that does not grow with the other rules. Its
 * entries are pairs of a subject's number and a row of its {@link Filings}, and the root has those
 * of every rule.
 */
final class RuleIndex {
  /** Past this many subjects and resources both, a rule is not filed under each pair of them. */
  private static final int WIDE = 8;

  /**
   * Up to this many entries, reading them all is quicker than any lookup. A namespace that has no
   * more gets no level for its topics.
   */
  private static final int FEW = 24;

  private static final int ANY_SUBJECT = -1;
  private static final int[] ANY_SUBJECT_ONLY = {ANY_SUBJECT};

  private final Filings filings;
  private final PatternTree tree;

  RuleIndex(List<Rule> rules, SubjectNumbers numbers) {
    var root = new Branch();
    for (Rule rule : rules) {
      for (ResourcePattern resource : rule.resources) {
        namespaceOf(resource, root).weight += isWide(rule) ? 1 : rule.subjects.size();
      }
    }
    filings = new Filings(rules.stream().mapToInt(rule -> rule.resources.size()).sum());
    for (Rule rule : rules) {
      file(rule, numbers, root);
    }
    tree = new PatternTree(root);
  }

  /** Those with a resource that covers this one. One rule may come more than once. */
  List<Match> covering(Resource resource, Client client) {
    var nodes = new Numbers();
    nodes.add(PatternTree.ROOT);
    int next = descend(nodes, 0, resource.tenant(), client.user);
    next = descend(nodes, next, resource.namespace(), client.user);
    descend(nodes, next, resource.topic(), client.user);
    List<Match> found = new ArrayList<>(2);
    for (int at = 1; at < nodes.size(); at++) {
      collect(nodes.get(at), resource, client, found);
    }
    return found;
  }

  /** All of them, wherever their resources are. One rule may come more than once. */
  List<Match> all(Client client) {
    List<Match> found = new ArrayList<>();
    collect(PatternTree.ROOT, null, client, found);
    return found;
  }

  private static boolean isWide(Rule rule) {
    return Math.min(rule.subjects.size(), rule.resources.size()) > WIDE;
  }

  private static Branch namespaceOf(ResourcePattern resource, Branch root) {
    return root.child(resource.tenant()).child(resource.namespace());
  }

  private void file(Rule rule, SubjectNumbers numbers, Branch root) {
    int[] subjects = numbers.assign(rule.subjects);
    int[] excepted = numbers.assign(rule.terms.exceptSubjects);
    for (int at = 0; at < rule.resources.size(); at++) {
      ResourcePattern resource = rule.resources.get(at);
      Branch namespace = namespaceOf(resource, root);
      boolean isSmall = namespace.weight <= FEW;
      int row = filings.add(rule, isSmall ? resource.topic() : null, subjects, excepted);
      Branch place = isSmall ? namespace : namespace.child(resource.topic());
      file(row, isWide(rule) ? ANY_SUBJECT_ONLY : subjects, place);
      if (at == 0) {
        file(row, subjects, root);
      }
    }
  }

  private static void file(int row, int[] subjects, Branch branch) {
    for (int subject : subjects) {
      branch.add(entry(subject, row));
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

  /** Given no resource, any will do. */
  private void collect(int node, @Nullable Resource resource, Client client, List<Match> found) {
    if (tree.entries(node) > FEW) {
      search(node, ANY_SUBJECT, resource, client, found);
      for (int subject : client.possibly) {
        search(node, subject, resource, client, found);
      }
      return;
    }
    long sieve = client.sieve | PatternTree.bitOf(ANY_SUBJECT);
    for (long left = tree.sift(node, sieve); left != 0; left &= left - 1) {
      long entry = tree.entry(node, Long.numberOfTrailingZeros(left));
      if (subjectOf(entry) == ANY_SUBJECT || client.mayBe(subjectOf(entry))) {
        consider(entry, resource, client, found);
      }
    }
  }

  private void search(
      int node, int subject, @Nullable Resource resource, Client client, List<Match> found) {
    int at = tree.search(node, entry(subject, 0));
    for (; at < tree.entries(node) && subjectOf(tree.entry(node, at)) == subject; at++) {
      consider(tree.entry(node, at), resource, client, found);
    }
  }

  private void consider(long entry, @Nullable Resource resource, Client client, List<Match> found) {
    int row = (int) entry;
    // A rule filed under a subject that the client surely is needs no look at its subjects.
    boolean isNamed = subjectOf(entry) != ANY_SUBJECT && client.isCertain();
    if ((resource == null || filings.reaches(row, resource.topic(), client.user))
        && (isNamed || filings.names(row, client))
        && filings.admits(row, client)) {
      found.add(filings.match(row));
    }
  }

  private static long entry(int subject, int row) {
    return (long) subject << Integer.SIZE | row;
  }

  private static int subjectOf(long entry) {
    return (int) (entry >> Integer.SIZE);
  }
}
