package dev.refcask.e2e;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.ArrayList;
import java.util.List;

/**
 * What a client was told of its push.
 *
 * @param status the HTTP status, or {@link #NO_ANSWER}
 * @param lines the status report: {@code unpack ok}, {@code ok REF}, {@code ng REF REASON}
 * @param messages progress and errors from the side band, or the body of an HTTP error
 */
public record PushReport(int status, List<String> lines, String messages) {
  public static final int NO_ANSWER = 0;

  static PushReport parse(int status, byte[] body, boolean sideBand) {
    String raw = new String(body, ISO_8859_1);
    if (status != 200) {
      return new PushReport(status, List.of(), decode(raw));
    }
    var report = new StringBuilder(sideBand ? "" : raw);
    var messages = new StringBuilder();
    for (String packet : sideBand ? packets(raw) : List.<String>of()) {
      (packet.charAt(0) == 1 ? report : messages).append(packet.substring(1));
    }
    List<String> lines = packets(report.toString()).stream().map(l -> decode(l).strip()).toList();
    return new PushReport(status, lines, decode(messages.toString()));
  }

  public boolean saysOk(String ref) {
    return lines.contains("ok " + ref);
  }

  public boolean saysNg(String ref) {
    return lines.stream().anyMatch(line -> line.startsWith("ng " + ref + " "));
  }

  private static List<String> packets(String raw) {
    var packets = new ArrayList<String>();
    for (int at = 0; at < raw.length(); ) {
      int length = Math.max(4, Integer.parseInt(raw, at, at + 4, 16));
      if (length > 4) {
        packets.add(raw.substring(at + 4, at + length));
      }
      at += length;
    }
    return packets;
  }

  private static String decode(String raw) {
    return new String(raw.getBytes(ISO_8859_1), UTF_8);
  }
}
