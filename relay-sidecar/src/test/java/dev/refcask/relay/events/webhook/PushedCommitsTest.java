package dev.refcask.relay.events.webhook;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.refcask.testing.Git;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import org.eclipse.jgit.lib.ObjectReader;
import org.eclipse.jgit.lib.Repository;
import org.eclipse.jgit.storage.file.FileRepositoryBuilder;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class PushedCommitsTest {
  private Git git;
  private String base;

  @BeforeEach
  void init(@TempDir Path folder) {
    git = Git.init(folder);
    git.commit("gone", "1");
    base = git.commit("app/values.yaml", "1");
  }

  @Test
  void eachCommitNamesItsFilesEvenWhereAFileBecomesAFolder() throws IOException {
    String first = git.commit("app/values.yaml", "2");
    git.ok("rm", "--quiet", "gone");
    String second = git.commit("gone/again", "1");

    PushedCommits pushed = between(base, second);

    assertThat(pushed.commits())
        .extracting(it -> it.object().name())
        .containsExactly(first, second);
    assertThat(pushed.commits())
        .extracting(PushedCommits.Commit::paths)
        .containsExactly(
            new PushedCommits.Paths(List.of(), List.of(), List.of("app/values.yaml")),
            new PushedCommits.Paths(List.of("gone/again"), List.of("gone"), List.of()));
  }

  @Test
  void aForcePushThatDropsAChangeNamesNoFile() throws IOException {
    String dropped = git.commit("app/values.yaml", "2");
    git.ok("reset", "--quiet", "--hard", base);

    assertNamesNoFile(between(dropped, git.commit("other", "1")), 1);
  }

  @Test
  void aFastForwardToAMergeThatDiscardsTheOldTipNamesNoFile() throws IOException {
    String discarded = git.commit("app/values.yaml", "2");
    git.ok("checkout", "--quiet", "-b", "side", base);
    git.commit("other", "1");
    git.ok("merge", "--quiet", "--strategy=ours", "--no-edit", discarded);

    assertNamesNoFile(between(discarded, git.revParse("HEAD")), 2);
  }

  @Test
  void moreCommitsThanAreListedNameNoFile() throws IOException {
    git.commit("app/values.yaml", "2");
    for (int i = 0; i < PushedCommits.MAX_COMMITS; i++) {
      git.ok("commit", "--quiet", "--allow-empty", "--message=" + i);
    }
    String tip = git.commit("other", "1");

    PushedCommits pushed = between(base, tip);

    assertNamesNoFile(pushed, PushedCommits.MAX_COMMITS);
    assertThat(pushed.commits().getLast().object().name()).isEqualTo(tip);
  }

  @Test
  void aTreeOfMillionsOfFilesIsNotWalkedAndNamesNoFile() throws IOException {
    String entry = "100644 blob " + git.revParse("HEAD:gone");
    String tree = "";
    for (int depth = 0; depth < 10; depth++) {
      var listing = new StringBuilder();
      for (int i = 0; i < 10; i++) {
        listing.append(entry).append('\t').append(i).append('\n');
      }
      tree = git.runWithInput(listing.toString().getBytes(UTF_8), "mktree").text();
      entry = "040000 tree " + tree;
    }

    assertNamesNoFile(between(base, git.ok("commit-tree", "-p", base, "-m", "Many", tree)), 1);
  }

  @Test
  void aNewTagIsToldByItsCommitAndATagOfABlobByNone() throws IOException {
    git.ok("tag", "--annotate", "--message=One", "v1");

    PushedCommits tagged = between(null, git.revParse("v1"));

    assertThat(tagged.head().object().name()).isEqualTo(base);
    assertNamesNoFile(tagged, 1);
    assertThat(between(null, git.revParse("HEAD:gone"))).isEqualTo(PushedCommits.NONE);
  }

  private static void assertNamesNoFile(PushedCommits pushed, int commits) {
    assertThat(pushed.commits())
        .hasSize(commits)
        .allMatch(commit -> commit.paths().equals(PushedCommits.Paths.NONE));
    assertThat(pushed.head().paths()).isEqualTo(PushedCommits.Paths.NONE);
  }

  private PushedCommits between(String before, String after) throws IOException {
    try (Repository repo = FileRepositoryBuilder.create(git.directory().resolve(".git").toFile());
        ObjectReader reader = repo.newObjectReader()) {
      return PushedCommits.between(reader, before, after);
    }
  }
}
