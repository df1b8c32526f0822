package dev.refcask.conformance;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.refcask.core.store.EtagForm;
import org.junit.jupiter.api.Test;

class VerdictTest {

  @Test
  void anAdmissionCarriesTheEtagForm() {
    assertThat(new Verdict.Admitted(EtagForm.UNQUOTED).json())
        .startsWith("{\"verdict\":\"admitted\",\"etagForm\":\"unquoted\",\"message\":");
  }

  @Test
  void aRejectionNamesTheCheckWhatWasExpectedAndWhatCame() {
    var verdict = new Verdict.Rejected(Check.IF_MATCH_RACE, "one winner", "two");

    assertThat(verdict.text())
        .isEqualTo("rejected: check if-match-race expected one winner, but got two");
    assertThat(verdict.json()).startsWith("{\"verdict\":\"rejected\",\"check\":\"if-match-race\",");
  }

  @Test
  void whateverTheStoreSaysStaysOneLineThatFitsATerminationMessage() {
    var verdict = new Verdict.Undecided("\"€\n".repeat(5000));

    assertThat(verdict.text()).startsWith("could not decide: ").hasLineCount(1);
    assertThat(verdict.json()).startsWith("{\"verdict\":\"undecided\",").endsWith("\"}");
    assertThat(verdict.json().getBytes(UTF_8)).hasSizeLessThan(4096);
  }
}
