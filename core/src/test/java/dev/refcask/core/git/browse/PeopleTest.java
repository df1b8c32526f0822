package dev.refcask.core.git.browse;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import org.eclipse.jgit.lib.PersonIdent;
import org.eclipse.jgit.revwalk.RevCommit;
import org.junit.jupiter.api.Test;

class PeopleTest {
  @Test
  void aDateBeyondAnyCalendarHidesItsPersonAndNothingElse() {
    String text =
        "tree %s\nauthor A <a@example.com> 99999999999999999 +0000\ncommitter C <c@example.com> 1 +0000\n\nSubject\n";
    RevCommit commit = RevCommit.parse(text.formatted("1".repeat(40)).getBytes(UTF_8));

    assertThat(People.author(commit)).isEmpty();
    assertThat(People.committer(commit)).map(PersonIdent::getName).contains("C");
    assertThat(Commit.of(commit).subject()).isEqualTo("Subject");
  }
}
