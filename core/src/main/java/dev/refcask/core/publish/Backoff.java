package dev.refcask.core.publish;

import java.time.Duration;
import java.time.temporal.ChronoUnit;

/** Pauses that double, with jitter so that rivals fall out of step. */
public final class Backoff {
  private static final long FIRST_MICROS = 4_000;
  private static final long LONGEST_MICROS = 1_000_000;

  private Backoff() {}

  public static void pause(Environment environment, int failures) {
    long ceiling = Math.min(FIRST_MICROS << Math.min(failures, 16), LONGEST_MICROS);
    environment.sleep(
        Duration.of(environment.random().nextLong(ceiling / 2, ceiling), ChronoUnit.MICROS));
  }
}
