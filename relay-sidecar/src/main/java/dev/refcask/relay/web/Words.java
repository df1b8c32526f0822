package dev.refcask.relay.web;

import dev.refcask.core.manifest.RefNames;
import java.time.Instant;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.Locale;
import java.util.regex.Pattern;

/** Names and quantities as a page shows them. Escaping is the templates' job. */
final class Words {
  private static final int SHORT_ID_DIGITS = 10;
  private static final String[] UNITS = {"KiB", "MiB", "GiB", "TiB"};
  private static final DateTimeFormatter MINUTE =
      DateTimeFormatter.ofPattern("uuuu-MM-dd HH:mm 'UTC'", Locale.ROOT).withZone(ZoneOffset.UTC);

  /** Controls, and the marks that reorder text, which can make one name pass for another. */
  private static final Pattern HIDDEN =
      Pattern.compile("[\\p{Cc}\\x{202a}-\\x{202e}\\x{2066}-\\x{2069}]");

  private Words() {}

  /** A byte that is not UTF-8 stays as {@code \xNN}. */
  static String name(String exact) {
    return HIDDEN.matcher(exact.replace("\\x5c", "\\")).replaceAll("\ufffd");
  }

  static String revision(String name) {
    if (!name.startsWith("refs/")) {
      return shortId(name);
    }
    return name(name.replaceFirst("^(" + RefNames.HEADS + "|" + RefNames.TAGS + ")", ""));
  }

  static String shortId(String id) {
    return id.substring(0, SHORT_ID_DIGITS);
  }

  static String time(Instant time) {
    return MINUTE.format(time);
  }

  static String size(long bytes) {
    if (bytes < 1024) {
      return bytes + " B";
    }
    int power = Math.min((63 - Long.numberOfLeadingZeros(bytes)) / 10, UNITS.length);
    return String.format(Locale.ROOT, "%.1f %s", bytes / Math.pow(1024, power), UNITS[power - 1]);
  }

  static String of(Enum<?> constant) {
    return constant.name().toLowerCase(Locale.ROOT).replace('_', ' ');
  }
}
