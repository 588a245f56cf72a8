package io.beamgate.pulsar.engine;

import com.github.benmanes.caffeine.cache.Caffeine;
import com.github.benmanes.caffeine.cache.LoadingCache;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A name in which {@code *} is any run, {@code ?} one character and {@code {user}} the user. */
final class Pattern {
  /** Stands in a sample name where the pattern has a wildcard. No pattern can spell it. */
  static final String ANY_NAME = "\0";

  /** The anchor of a literal. */
  static final int WHOLE = Integer.MAX_VALUE;

  private static final String USER_PLACEHOLDER = "{user}";

  private enum Kind {
    TEXT,
    ANY_RUN,
    ANY_ONE,
    USER
  }

  private record Token(Kind kind, String text) {
    static final Token ANY_RUN = new Token(Kind.ANY_RUN, "");
    static final Token ANY_ONE = new Token(Kind.ANY_ONE, "");
    static final Token USER = new Token(Kind.USER, "");

    /** How much of the name this takes at that place, or -1. */
    int lengthMatched(String name, int at, String user) {
      if (kind == Kind.ANY_ONE) {
        return at < name.length() ? Character.charCount(name.codePointAt(at)) : -1;
      }
      String wanted = kind == Kind.USER ? user : text;
      return name.startsWith(wanted, at) ? wanted.length() : -1;
    }
  }

  private static final Token[] NO_TOKENS = {};

  private static final LoadingCache<String, Pattern> SHARED =
      Caffeine.newBuilder().weakValues().executor(Runnable::run).build(Pattern::new);

  final String source;

  /** The one name that matches, if the pattern has no wildcard and no {@code {user}}. */
  final @Nullable String literal;

  /** Empty for a literal, which most patterns are. */
  private final Token[] tokens;

  // The texts that every match begins and ends with, which may be empty.
  private final String prefix;
  private final String suffix;

  private final boolean isSettledByAnchor;

  /** One object for all the policies that have this pattern. */
  static Pattern shared(String source) {
    return SHARED.get(source);
  }

  Pattern(String source) {
    List<Token> parsed = isPlain(source) ? List.of(new Token(Kind.TEXT, source)) : tokenize(source);
    boolean isLiteral = parsed.size() == 1 && parsed.get(0).kind() == Kind.TEXT;
    this.source = source;
    this.literal = isLiteral ? parsed.get(0).text() : null;
    this.tokens = isLiteral ? NO_TOKENS : parsed.toArray(NO_TOKENS);
    this.prefix = parsed.get(0).text();
    this.suffix = parsed.get(parsed.size() - 1).text();
    int rest = prefix.isEmpty() ? 0 : 1;
    this.isSettledByAnchor =
        isLiteral || (tokens.length == rest + 1 && tokens[rest].kind() == Kind.ANY_RUN);
  }

  /**
   * Where in a name its {@link #anchorText} must be: {@link #WHOLE}, or the length of a prefix or,
   * if negative, of a suffix.
   */
  int anchor() {
    if (literal != null) {
      return WHOLE;
    }
    return prefix.length() >= suffix.length() ? prefix.length() : -suffix.length();
  }

  /** The text that every match begins with or, if that is longer, ends with. */
  String anchorText() {
    return anchor() < 0 ? suffix : prefix;
  }

  /** Whether every name that has the anchor matches, as with {@code orders-*}. */
  boolean isSettledByAnchor() {
    return isSettledByAnchor;
  }

  boolean matchesAll() {
    return literal == null && Arrays.stream(tokens).allMatch(Token.ANY_RUN::equals);
  }

  /** Takes time proportional to the product of the two lengths at worst. */
  boolean matches(String name, String user) {
    if (literal != null) {
      return literal.equals(name);
    }
    return isSettledByAnchor
        ? name.startsWith(prefix)
        : name.endsWith(suffix) && matchesTokens(name, user);
  }

  private boolean matchesTokens(String name, String user) {
    int next = 0;
    int at = 0;
    // Only the latest * ever needs to take more: what precedes it is matched as early as can be.
    int afterRun = -1;
    int runEnd = 0;
    while (next < tokens.length || at < name.length()) {
      if (next < tokens.length && tokens[next].kind() == Kind.ANY_RUN) {
        if (++next == tokens.length) {
          return true;
        }
        afterRun = next;
        runEnd = at;
        continue;
      }
      int length = next < tokens.length ? tokens[next].lengthMatched(name, at, user) : -1;
      if (length >= 0) {
        at += length;
        next++;
      } else if (afterRun >= 0 && runEnd < name.length()) {
        runEnd += Character.charCount(name.codePointAt(runEnd));
        at = runEnd;
        next = afterRun;
      } else {
        return false;
      }
    }
    return true;
  }

  /** A name that matches, with {@link #ANY_NAME} for each wildcard. */
  String sample(String user) {
    if (literal != null) {
      return literal;
    }
    StringBuilder sample = new StringBuilder();
    for (Token token : tokens) {
      sample.append(
          switch (token.kind()) {
            case TEXT -> token.text();
            case USER -> user;
            case ANY_RUN, ANY_ONE -> ANY_NAME;
          });
    }
    return sample.toString();
  }

  private static boolean isPlain(String source) {
    for (int at = 0; at < source.length(); at++) {
      char next = source.charAt(at);
      if (next == '*' || next == '?' || next == '{' || next == '\\') {
        return false;
      }
    }
    return !source.isEmpty();
  }

  private static List<Token> tokenize(String source) {
    List<Token> tokens = new ArrayList<>();
    StringBuilder text = new StringBuilder();
    for (int at = 0; at < source.length(); at++) {
      char next = source.charAt(at);
      if (next == '*' || next == '?') {
        endText(text, tokens);
        tokens.add(next == '*' ? Token.ANY_RUN : Token.ANY_ONE);
      } else if (next == '{' && source.startsWith(USER_PLACEHOLDER, at)) {
        endText(text, tokens);
        tokens.add(Token.USER);
        at += USER_PLACEHOLDER.length() - 1;
      } else {
        text.append(next == '\\' ? source.charAt(++at) : next);
      }
    }
    endText(text, tokens);
    return tokens;
  }

  private static void endText(StringBuilder text, List<Token> tokens) {
    if (!text.isEmpty()) {
      tokens.add(new Token(Kind.TEXT, text.toString()));
      text.setLength(0);
    }
  }
}
