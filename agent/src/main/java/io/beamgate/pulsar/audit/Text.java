package io.beamgate.pulsar.audit;

import com.fasterxml.jackson.core.io.JsonStringEncoder;
import io.netty.util.NetUtil;
import java.net.InetAddress;

/** How clients' texts appear in events and in the log. */
public final class Text {
  private static final int MAX_LENGTH = 1024;

  private Text() {}

  public static String clip(String text) {
    if (text.length() <= MAX_LENGTH) {
      return text;
    }
    boolean splitsPair = Character.isHighSurrogate(text.charAt(MAX_LENGTH - 1));
    return text.substring(0, splitsPair ? MAX_LENGTH - 1 : MAX_LENGTH);
  }

  /** As a JSON string, so that a name cannot forge a line of the log. */
  public static String quote(String text) {
    return '"' + new String(JsonStringEncoder.getInstance().quoteAsString(text)) + '"';
  }

  static String of(InetAddress address) {
    return NetUtil.toAddressString(address);
  }
}
