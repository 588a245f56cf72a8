package io.beamgate.pulsar.engine;

import static java.util.Objects.requireNonNullElse;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Knows which of a {@link PolicyIndex}'s subjects a user and its token groups amount to. */
public final class Directory {
  /** One level deep. A pattern's entries are the subjects that list it. */
  private final PatternTree users;

  private final Map<String, List<Integer>> tokenGroups = new HashMap<>();

  /** Throws a {@link RuntimeException} if a policy names a group or role that is not here. */
  public Directory(List<CompiledService.Subject> groupsAndRoles, PolicyIndex policyIndex) {
    Map<String, CompiledService.Subject> defined = new HashMap<>();
    groupsAndRoles.forEach(subject -> defined.put(subject.name(), subject));
    var root = new Branch();
    policyIndex.subjects.forEach(
        (name, number) -> {
          CompiledService.Subject subject = defined.get(name);
          enter(subject != null ? subject : CompiledService.Subject.of(name), number, root);
        });
    users = new PatternTree(root);
  }

  private void enter(CompiledService.Subject subject, int number, Branch root) {
    for (String user : requireNonNullElse(subject.users(), List.<String>of())) {
      root.child(new Pattern(user)).add(number);
    }
    for (String group : requireNonNullElse(subject.tokenGroups(), List.<String>of())) {
      tokenGroups.computeIfAbsent(group, name -> new ArrayList<>(1)).add(number);
    }
  }

  Principal identify(Request request, Broker broker, long now) {
    String user = request.user();
    var patterns = new IntList();
    users.collect(PatternTree.ROOT, user, user, patterns);
    int[] matched = subjectsOf(patterns);

    boolean groupsKnown = request.credential() instanceof Credential.Other;
    if (request.credential() instanceof Credential.Token token && token.groups() != null) {
      groupsKnown = true;
      matched = withGroups(matched, token.groups());
    }
    // Anybody can be anonymous, so no pattern opens anything to that role.
    int[] surely = user.equals(broker.anonymousUserRole()) ? spellingOut(user) : matched;
    if (groupsKnown) {
      return new Principal(request, now, surely, matched);
    }
    int[] possibly = Arrays.copyOf(matched, matched.length + 1);
    possibly[matched.length] = SubjectNumbers.UNKNOWN_GROUPS;
    return new Principal(request, now, surely, possibly);
  }

  private int[] withGroups(int[] subjects, List<String> groups) {
    var all = new IntList();
    for (int subject : subjects) {
      all.add(subject);
    }
    for (String group : groups) {
      tokenGroups.getOrDefault(group, List.of()).forEach(all::add);
    }
    return all.toArray();
  }

  private int[] spellingOut(String user) {
    var literals = new IntList();
    users.collectLiterals(PatternTree.ROOT, user, literals);
    return subjectsOf(literals);
  }

  private int[] subjectsOf(IntList nodes) {
    int count = 0;
    for (int at = 0; at < nodes.size(); at++) {
      count += users.entries(nodes.get(at));
    }
    int[] subjects = new int[count];
    for (int at = 0; at < nodes.size(); at++) {
      for (int index = users.entries(nodes.get(at)) - 1; index >= 0; index--) {
        subjects[--count] = (int) users.entry(nodes.get(at), index);
      }
    }
    return subjects;
  }
}
