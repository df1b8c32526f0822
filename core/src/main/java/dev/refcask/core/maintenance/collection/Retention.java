package dev.refcask.core.maintenance.collection;

import static java.util.Objects.requireNonNullElse;

import dev.refcask.core.publish.Snapshot;
import java.time.Duration;
import java.time.Instant;

/** How long history, and a deleted repository, are kept. */
public final class Retention {
  public static final Duration DEFAULT = Duration.ofDays(30);

  private Retention() {}

  public static Duration of(Snapshot snapshot) {
    return requireNonNullElse(snapshot.settings().retention(), DEFAULT);
  }

  /** Whether all of {@code period} has gone by. Unlike {@link Instant#plus}, it cannot overflow. */
  static boolean hasPassed(Duration period, Instant since, Instant now) {
    return period.isZero() || Duration.between(since, now).compareTo(period) >= 0;
  }
}
