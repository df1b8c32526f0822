package dev.refcask.cli;

import java.math.BigDecimal;
import java.time.Duration;
import java.util.Map;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;

/** Durations as people write them: 90s, 12h, 30d, 1h30m. */
final class Durations {
  private static final Map<String, Duration> UNITS =
      Map.of(
          "ms", Duration.ofMillis(1),
          "s", Duration.ofSeconds(1),
          "m", Duration.ofMinutes(1),
          "h", Duration.ofHours(1),
          "d", Duration.ofDays(1),
          "w", Duration.ofDays(7));

  /** Lower case only: 6M could be meant as months. */
  private static final Pattern PART = Pattern.compile("(\\d+(?:\\.\\d+)?) ?(ms|[smhdw]) ?");

  private static final Pattern WHOLE = Pattern.compile("0|(?:" + PART + ")+");

  private Durations() {}

  static Duration parse(String text) {
    if (!WHOLE.matcher(text.strip()).matches()) {
      throw new IllegalArgumentException(
          "expected a duration with a unit (ms, s, m, h, d or w), such as 90s or 30d, got '%s'"
              .formatted(text));
    }
    BigDecimal nanos =
        PART.matcher(text).results().map(Durations::nanos).reduce(BigDecimal.ZERO, BigDecimal::add);
    try {
      return Duration.ofNanos(nanos.toBigInteger().longValueExact());
    } catch (ArithmeticException _) {
      throw new IllegalArgumentException("the duration " + text + " is too long");
    }
  }

  private static BigDecimal nanos(MatchResult part) {
    Duration unit = UNITS.getOrDefault(part.group(2), Duration.ZERO);
    return new BigDecimal(part.group(1)).multiply(BigDecimal.valueOf(unit.toNanos()));
  }
}
