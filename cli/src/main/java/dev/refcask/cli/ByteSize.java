package dev.refcask.cli;

import java.math.BigDecimal;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** A size as people write it. As in Kubernetes, 20G is 20 × 1000³ bytes and 20Gi is 20 × 1024³. */
record ByteSize(long bytes) {
  private static final String PREFIXES = "kmgtp";
  private static final Pattern SYNTAX = Pattern.compile("(\\d+(?:\\.\\d+)?) ?(?:([kmgtp])(i)?)?b?");

  static ByteSize parse(String text) {
    Matcher parts = SYNTAX.matcher(text.strip().toLowerCase(Locale.ROOT));
    if (!parts.matches()) {
      throw new IllegalArgumentException(
          "expected a size such as 500M, 20G, 20Gi or a number of bytes, got '" + text + "'");
    }
    int power = parts.group(2) == null ? 0 : PREFIXES.indexOf(parts.group(2)) + 1;
    BigDecimal unit = BigDecimal.valueOf(parts.group(3) == null ? 1000 : 1024).pow(power);
    try {
      return new ByteSize(
          new BigDecimal(parts.group(1)).multiply(unit).toBigInteger().longValueExact());
    } catch (ArithmeticException _) {
      throw new IllegalArgumentException("the size " + text + " is too large");
    }
  }

  @Override
  public String toString() {
    int power = Math.min((63 - Long.numberOfLeadingZeros(bytes)) / 10, PREFIXES.length());
    if (power <= 0) {
      return bytes + " B";
    }
    char prefix = Character.toUpperCase(PREFIXES.charAt(power - 1));
    return String.format(Locale.ROOT, "%.1f %ciB", bytes / Math.pow(1024, power), prefix);
  }
}
