package dev.refcask.core.maintenance.sweep;

import static java.util.Objects.requireNonNull;

import dev.refcask.core.manifest.RepoId;
import java.time.Duration;
import java.time.Instant;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * How far the present round has been claimed. Relays move it by compare-and-swap, only so that they
 * do not repeat each other's work.
 *
 * @param after the last {@code OWNER/NAME} that was claimed, if any
 */
record Cursor(
    long round, Instant startedAt, Instant movedAt, @Nullable String after, boolean finished) {
  static final String KEY = "sweep/cursor";
  static final Cursor NONE = new Cursor(0, Instant.EPOCH, Instant.EPOCH, null, true);

  Cursor {
    requireNonNull(startedAt, "startedAt");
    requireNonNull(movedAt, "movedAt");
    if (after != null) {
      RepoId.parse(after);
    }
  }

  /** A new round if one is due, or the rest of one whose relay has gone quiet. */
  Optional<Cursor> workAt(Instant now, Duration interval) {
    // A time far ahead, from a wrong clock, must not stop the sweeps until it comes.
    Duration waited = Duration.between(finished ? startedAt : movedAt, now).abs();
    if (waited.compareTo(finished ? interval : interval.dividedBy(2)) < 0) {
      return Optional.empty();
    }
    return Optional.of(finished ? new Cursor(round + 1, now, now, null, false) : at(after, now));
  }

  Cursor at(@Nullable String claimed, Instant now) {
    return new Cursor(round, startedAt, now, claimed, false);
  }

  Cursor finish(Instant now) {
    return new Cursor(round, startedAt, now, null, true);
  }
}
