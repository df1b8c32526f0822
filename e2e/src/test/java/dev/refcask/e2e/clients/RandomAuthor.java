package dev.refcask.e2e.clients;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.refcask.testing.Git;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.TreeSet;

/** Writes a tangled history at random, and thinks up pushes of it. */
final class RandomAuthor {
  private static final List<String> BRANCHES =
      List.of("main", "main", "dev", "topic/a", "topic/b", "topic", "v#1%2f+@");
  private static final long FIRST_SECOND = 1_700_000_000;

  private final Random random;
  private final Git git;
  private final List<Integer> marks = new ArrayList<>();
  private final Map<String, Integer> tips = new HashMap<>();
  private final List<String> tags = new ArrayList<>();

  RandomAuthor(Random random, Git git) {
    this.random = random;
    this.git = git;
  }

  /** Adds commits, merges, rewrites and tags. */
  void write(int commits) {
    var script = new StringBuilder();
    for (int i = 0; i < commits; i++) {
      String branch = marks.isEmpty() ? "main" : pick(BRANCHES);
      int mark = marks.size() + 1;
      script.append(
          "commit refs/drafts/%d\nmark :%d\ncommitter T <t@example.com> %d +0000\ndata 1\nm\n"
              .formatted(BRANCHES.indexOf(branch), mark, secondOf(mark)));
      if (!marks.isEmpty()) {
        script.append(
            "from :"
                + (tips.containsKey(branch) && random.nextInt(12) > 0
                    ? tips.get(branch)
                    : pick(marks))
                + "\n");
        script.append(random.nextInt(5) == 0 ? "merge :" + pick(marks) + "\n" : "");
      }
      String text =
          "A line that the versions share.\n".repeat(1 + random.nextInt(3) * 40)
              + random.nextInt(30);
      script.append(
          "M 100644 inline %s\ndata %d\n%s\n"
              .formatted(
                  pick(List.of("a", "b", "src/c", "src/d", "src/deep/e", "lib/f")),
                  text.length(),
                  text));
      if (random.nextInt(8) == 0) {
        tags.add("t" + mark);
        script.append(
            "tag t%d\nfrom :%d\ntagger T <t@example.com> %d +0000\ndata 1\nt\n"
                .formatted(mark, mark, secondOf(mark)));
      }
      marks.add(mark);
      tips.put(branch, mark);
    }
    git.runWithInput(
            script.toString().getBytes(UTF_8),
            "fast-import",
            "--quiet",
            "--force",
            "--import-marks-if-exists=.git/marks",
            "--export-marks=.git/marks")
        .orFail();
  }

  String mainRefspec() {
    return "refs/drafts/0:refs/heads/main";
  }

  /** The options and refspecs of a push. */
  List<String> somePush(Set<String> published) {
    var arguments = new ArrayList<String>();
    for (String option : List.of("--atomic", "--force", "--no-thin", "--push-option=x")) {
      if (random.nextInt(3) == 0) {
        arguments.add(option);
      }
    }
    // Versions of git differ in which of two colliding names of one push they create.
    String without = random.nextBoolean() ? "topic" : "topic/.";
    for (String branch : new TreeSet<>(tips.keySet())) {
      if (!branch.matches(without) && random.nextBoolean()) {
        boolean deletes =
            !branch.equals("main")
                && random.nextInt(6) == 0
                && published.contains("refs/heads/" + branch);
        arguments.add(
            (deletes ? "" : "refs/drafts/" + BRANCHES.indexOf(branch)) + ":refs/heads/" + branch);
      }
    }
    arguments.add(
        tags.isEmpty() || random.nextBoolean()
            ? "refs/drafts/0:refs/other/main"
            : "refs/tags/" + pick(tags));
    return arguments;
  }

  String someDate() {
    return "@" + secondOf(pick(marks)) + " +0000";
  }

  <T> T pick(List<T> choices) {
    return choices.get(random.nextInt(choices.size()));
  }

  private static long secondOf(int mark) {
    return FIRST_SECOND + 60L * mark;
  }
}
