package dev.refcask.core.git.browse;

import java.time.DateTimeException;
import java.util.Optional;
import java.util.function.Supplier;
import org.eclipse.jgit.lib.PersonIdent;
import org.eclipse.jgit.revwalk.RevCommit;
import org.jspecify.annotations.Nullable;

/** Who wrote a commit. Git accepts lines that name nobody, and dates that no calendar has. */
public final class People {
  private People() {}

  public static Optional<PersonIdent> author(RevCommit commit) {
    return readable(commit::getAuthorIdent);
  }

  public static Optional<PersonIdent> committer(RevCommit commit) {
    return readable(commit::getCommitterIdent);
  }

  private static Optional<PersonIdent> readable(Supplier<@Nullable PersonIdent> parse) {
    try {
      return Optional.ofNullable(parse.get());
    } catch (DateTimeException _) {
      return Optional.empty();
    }
  }
}
