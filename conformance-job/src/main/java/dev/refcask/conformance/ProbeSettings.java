package dev.refcask.conformance;

import java.time.Duration;

/** How many writers race, how often, and how long the whole probe may take. */
public record ProbeSettings(int width, int rounds, Duration deadline) {
  private static final int MAX_WIDTH = 256;
  public static final ProbeSettings DEFAULTS = new ProbeSettings(32, 3, Duration.ofSeconds(60));

  public ProbeSettings {
    if (width < 2 || width > MAX_WIDTH) {
      throw new IllegalArgumentException(
          "the probe's width is from 2 to " + MAX_WIDTH + " writers, not " + width);
    }
    if (rounds < 1) {
      throw new IllegalArgumentException("the probe needs at least 1 round, not " + rounds);
    }
    if (!deadline.isPositive()) {
      throw new IllegalArgumentException("the probe's deadline must be above zero");
    }
  }

  public ProbeSettings withWidth(int writers) {
    return new ProbeSettings(writers, rounds, deadline);
  }

  public ProbeSettings withRounds(int count) {
    return new ProbeSettings(width, count, deadline);
  }

  public ProbeSettings withDeadline(Duration limit) {
    return new ProbeSettings(width, rounds, limit);
  }
}
