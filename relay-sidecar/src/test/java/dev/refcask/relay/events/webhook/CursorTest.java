package dev.refcask.relay.events.webhook;

import static org.assertj.core.api.Assertions.assertThat;

import dev.refcask.relay.events.Pace;
import java.time.Instant;
import java.util.ArrayList;
import org.junit.jupiter.api.Test;

class CursorTest {
  private static final Instant NOW = Instant.parse("2027-01-01T00:00:00Z");
  private static final Pace PACE = Pace.DEFAULT;

  @Test
  void pausesDoubleUpToTheLongestAndEndWithProgress() {
    Cursor cursor = Cursor.at(Position.after(3));
    var pauses = new ArrayList<Long>();
    for (int failure = 0; failure < 100; failure++) {
      cursor = cursor.failed("HTTP 503", NOW, PACE).movedTo(cursor.next());
      pauses.add(cursor.failed("HTTP 503", NOW, PACE).waitAt(NOW, PACE).toSeconds());
    }

    assertThat(pauses).startsWith(2L, 4L, 8L, 16L, 32L, 64L, 120L).endsWith(120L);
    assertThat(cursor.movedTo(Position.after(4))).isEqualTo(Cursor.at(Position.after(4)));
  }

  @Test
  void aClaimByARelayWhoseClockIsFarAheadHoldsNobodyUp() {
    Cursor cursor = Cursor.at(Position.after(3));

    assertThat(cursor.claimedUntil(NOW.plus(PACE.claim())).waitAt(NOW, PACE))
        .isEqualTo(PACE.claim());
    assertThat(cursor.claimedUntil(NOW.plusSeconds(3600)).waitAt(NOW, PACE)).isZero();
  }
}
