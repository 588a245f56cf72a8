package io.beamgate.pulsar.engine;

import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Finds the policies that apply to a client, in time that does not grow with the other policies.
 * Its entries are pairs of a subject's number and a row of its {@link IndexRows}, and the root has
 * those of every policy.
 */
final class ResourceIndex {
  /** Past this many subjects and resources both, a policy is not filed under each pair of them. */
  private static final int WIDE = 8;

  /**
   * Up to this many entries, reading them all is quicker than any lookup. A namespace that has no
   * more gets no level for its topics.
   */
  private static final int FEW = 24;

  private static final int ANY_SUBJECT = -1;
  private static final int[] ANY_SUBJECT_ONLY = {ANY_SUBJECT};

  private final IndexRows rows;
  private final PatternTree tree;

  ResourceIndex(List<IndexedPolicy> policies, SubjectNumbers numbers) {
    var root = new Branch();
    for (IndexedPolicy policy : policies) {
      for (ResourcePattern resource : policy.resources) {
        namespaceOf(resource, root).weight += isWide(policy) ? 1 : policy.subjects.size();
      }
    }
    rows = new IndexRows(policies.stream().mapToInt(policy -> policy.resources.size()).sum());
    for (IndexedPolicy policy : policies) {
      file(policy, numbers, root);
    }
    tree = new PatternTree(root);
  }

  /** Those with a resource that covers this one. One policy may come more than once. */
  List<Match> covering(Resource resource, Principal client) {
    var nodes = new IntList();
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

  /** All of them, wherever their resources are. One policy may come more than once. */
  List<Match> all(Principal client) {
    List<Match> found = new ArrayList<>();
    collect(PatternTree.ROOT, null, client, found);
    return found;
  }

  private static boolean isWide(IndexedPolicy policy) {
    return Math.min(policy.subjects.size(), policy.resources.size()) > WIDE;
  }

  private static Branch namespaceOf(ResourcePattern resource, Branch root) {
    return root.child(resource.tenant()).child(resource.namespace());
  }

  private void file(IndexedPolicy policy, SubjectNumbers numbers, Branch root) {
    int[] subjects = numbers.assign(policy.subjects);
    int[] excepted = numbers.assign(policy.conditions.exceptSubjects);
    for (int at = 0; at < policy.resources.size(); at++) {
      ResourcePattern resource = policy.resources.get(at);
      Branch namespace = namespaceOf(resource, root);
      boolean isSmall = namespace.weight <= FEW;
      int row = rows.add(policy, isSmall ? resource.topic() : null, subjects, excepted);
      Branch place = isSmall ? namespace : namespace.child(resource.topic());
      file(row, isWide(policy) ? ANY_SUBJECT_ONLY : subjects, place);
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
  private int descend(IntList nodes, int start, @Nullable String name, String user) {
    int end = nodes.size();
    for (int at = start; name != null && at < end; at++) {
      tree.collect(nodes.get(at), name, user, nodes);
    }
    return end;
  }

  /** Given no resource, any will do. */
  private void collect(int node, @Nullable Resource resource, Principal client, List<Match> found) {
    if (tree.entries(node) > FEW) {
      search(node, ANY_SUBJECT, resource, client, found);
      for (int subject : client.possibly) {
        search(node, subject, resource, client, found);
      }
      return;
    }
    for (int at = 0; at < tree.entries(node); at++) {
      long entry = tree.entry(node, at);
      if (subjectOf(entry) == ANY_SUBJECT || client.mayBe(subjectOf(entry))) {
        consider(entry, resource, client, found);
      }
    }
  }

  private void search(
      int node, int subject, @Nullable Resource resource, Principal client, List<Match> found) {
    int at = tree.search(node, entry(subject, 0));
    for (; at < tree.entries(node) && subjectOf(tree.entry(node, at)) == subject; at++) {
      consider(tree.entry(node, at), resource, client, found);
    }
  }

  private void consider(
      long entry, @Nullable Resource resource, Principal client, List<Match> found) {
    int row = (int) entry;
    // A policy filed under a subject that the client surely is needs no look at its subjects.
    boolean isNamed = subjectOf(entry) != ANY_SUBJECT && client.isCertain();
    if ((resource == null || rows.reaches(row, resource.topic(), client.user))
        && (isNamed || rows.names(row, client))
        && rows.admits(row, client)) {
      found.add(rows.match(row));
    }
  }

  private static long entry(int subject, int row) {
    return (long) subject << Integer.SIZE | row;
  }

  private static int subjectOf(long entry) {
    return (int) (entry >> Integer.SIZE);
  }
}
