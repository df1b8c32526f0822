package dev.refcask.conformance;

import static org.assertj.core.api.Assertions.assertThat;

import dev.refcask.conformance.Finding.Failed;
import dev.refcask.conformance.Finding.Inconclusive;
import dev.refcask.conformance.Finding.Passed;
import dev.refcask.conformance.Round.Racer;
import dev.refcask.core.store.ObjectStore.Stored;
import dev.refcask.core.store.WriteOutcome;
import java.util.List;
import java.util.Optional;
import org.junit.jupiter.api.Test;

class RoundTest {
  private static final Racer WON = new Racer.Answered("won", new WriteOutcome.Written("won"));
  private static final Racer LOST =
      new Racer.Answered("lost", new WriteOutcome.PreconditionFailed());
  private static final Racer DROPPED =
      new Racer.Answered("dropped", new WriteOutcome.Unknown("500"));
  private static final Racer THROTTLED =
      new Racer.Answered("throttled", new WriteOutcome.SendAgain("429"));

  @Test
  void oneWinnerWhoseBytesStandPassesWhoeverWasDropped() {
    assertThat(judge("won", WON, LOST, DROPPED, THROTTLED)).isEqualTo(new Passed());
  }

  @Test
  void twoWinnersFail() {
    assertThat(judge("won", WON, WON, LOST))
        .isEqualTo(new Failed("exactly one of 3 racers to win", "2 winners"));
  }

  @Test
  void aDroppedOrLosingRacerWhoOverwroteTheWinnerFails() {
    assertThat(judge("dropped", WON, LOST, DROPPED)).isInstanceOf(Failed.class);
    assertThat(judge("dropped", WON, DROPPED)).isInstanceOf(Failed.class);
    assertThat(judge("lost", WON, LOST)).isInstanceOf(Failed.class);
  }

  @Test
  void theWinnersBytesMustBeThereUnderTheWinnersEtag() {
    var otherEtag = Optional.of(new Stored(Trial.bytes("won"), "other"));

    assertThat(new Round(List.of(WON, LOST), otherEtag).judge()).isInstanceOf(Failed.class);
    assertThat(new Round(List.of(WON, LOST), Optional.empty()).judge()).isInstanceOf(Failed.class);
  }

  @Test
  void losersWithNobodyToLoseToFail() {
    assertThat(judge("base", LOST, LOST, DROPPED)).isInstanceOf(Failed.class);
    assertThat(judge("throttled", LOST, THROTTLED)).isInstanceOf(Failed.class);
  }

  @Test
  void anyOtherAnswerFails() {
    assertThat(judge("won", WON, LOST, new Racer.Refused("403"))).isInstanceOf(Failed.class);
  }

  @Test
  void aRoundWithoutAKnownWinnerAndAKnownLoserProvesNothing() {
    assertThat(judge("dropped", LOST, LOST, DROPPED)).isInstanceOf(Inconclusive.class);
    assertThat(judge("won", WON, DROPPED)).isInstanceOf(Inconclusive.class);
    assertThat(judge("base", DROPPED, THROTTLED)).isInstanceOf(Inconclusive.class);
  }

  private static Finding judge(String stored, Racer... racers) {
    return new Round(List.of(racers), Optional.of(new Stored(Trial.bytes(stored), stored))).judge();
  }
}
