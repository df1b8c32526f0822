package dev.refcask.core.text;

import java.util.regex.Pattern;

public final class PlainText {
  private static final Pattern NOT_TEXT = Pattern.compile("[\\p{Cc}\\p{Cf}\\p{Zl}\\p{Zp}]");

  private PlainText() {}

  /** One line, with no character that could steer a terminal or forge a line of a log. */
  public static String of(String text) {
    return NOT_TEXT.matcher(text).replaceAll("?");
  }
}
