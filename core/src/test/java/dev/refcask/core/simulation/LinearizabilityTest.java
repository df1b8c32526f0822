package dev.refcask.core.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import dev.refcask.core.simulation.Request.Reply;
import org.junit.jupiter.api.Test;

/** The checker itself, on histories whose verdict is plain. */
class LinearizabilityTest {
  private static final Request CREATE = new Administration.Create();
  private static final RefDatabase CREATED = CREATE.applyTo(RefDatabase.ABSENT).next();

  private final History history = new History();

  @Test
  void requestsThatOverlapMayTakeEffectInEitherOrder() {
    History.Call first = history.begin(CREATE::applyTo);
    History.Call second = history.begin(CREATE::applyTo);
    first.answered(false);
    second.answered(true);

    assertThat(history.isLinearizable()).isTrue();
  }

  @Test
  void anAnswerCannotComeFromARequestThatWasMadeAfterIt() {
    history.begin(CREATE::applyTo).answered(false);
    history.begin(CREATE::applyTo).answered(true);

    assertThat(history.isLinearizable()).isFalse();
  }

  @Test
  void whatWasAcknowledgedMustBeSeen() {
    history.begin(CREATE::applyTo).answered(true);
    history.saw(RefDatabase.ABSENT);

    assertThat(history.isLinearizable()).isFalse();
  }

  @Test
  void anUnknownOutcomeMayLandLateButOnlyOnce() {
    history.begin(CREATE::applyTo).answered(Reply.UNKNOWN);
    history.saw(RefDatabase.ABSENT);
    history.saw(CREATED);
    assertThat(history.isLinearizable()).isTrue();

    history.saw(RefDatabase.ABSENT);
    assertThat(history.isLinearizable()).isFalse();
  }

  @Test
  void whatWasReportedAsFailedMustNeverLand() {
    history.begin(CREATE::applyTo).answered(Reply.NOT_APPLIED);
    history.saw(CREATED);

    assertThat(history.isLinearizable()).isFalse();
  }
}
