package dev.refcask.e2e;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.refcask.testing.Git;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import java.util.Random;
import java.util.stream.Collectors;

/** Seeded histories, and ways to compare them. */
public final class Histories {
  private static final int FILES = 40;

  private Histories() {}

  /** Edits on {@code main}, with a merged topic branch and an annotated tag every 25 commits. */
  public static Git generate(Path folder, int commits) {
    var random = new Random(commits);
    var files = new HashMap<String, String>();
    var script = new StringBuilder();
    for (int n = 1; n <= commits; n++) {
      String branch = n % 25 == 23 ? "topic/" + n : "main";
      String person = "Test <test@example.com> " + (1_700_000_000 + n * 3600L) + " +0000";
      script.append("commit refs/heads/%s\nmark :%d\ncommitter %s\n".formatted(branch, n, person));
      script.append(data("Change " + n));
      if (n > 1) {
        script.append("from :%d\n".formatted(n % 25 == 24 ? n - 2 : n - 1));
      }
      if (n % 25 == 0) {
        script.append("merge :%d\n".formatted(n - 2));
      }
      int file = random.nextInt(FILES);
      String path = "dir%d/file%d.txt".formatted(file % 5, file);
      String lines = random.longs(8).mapToObj(line -> line + "\n").collect(Collectors.joining());
      script.append(
          "M 100644 inline " + path + "\n" + data(files.merge(path, lines, String::concat)));
      if (n % 25 == 0) {
        script.append("tag v%d\nfrom :%d\ntagger %s\n%s".formatted(n, n, person, data("Release")));
      }
    }
    Git git = Git.init(folder);
    git.runWithInput(script.toString().getBytes(UTF_8), "fast-import", "--quiet").orFail();
    git.ok("reset", "--quiet", "--hard");
    return git;
  }

  /** Each ref's object id, by full name, as {@link TestRepo#refs} gives them. */
  public static Map<String, String> refs(Git git) {
    return git.ok("for-each-ref", "--format=%(refname) %(objectname)")
        .lines()
        .map(line -> line.split(" ", 2))
        .collect(Collectors.toMap(ref -> ref[0], ref -> ref[1]));
  }

  /** A mirror clone that has passed a full fsck, with no object left over. */
  public static Git checkedMirror(String remote, Path folder) {
    Git mirror = Git.in(folder).cloneInto(Path.of("mirror.git"), remote, "--mirror");
    assertThat(mirror.ok("fsck", "--full", "--strict", "--unreachable")).isEmpty();
    return mirror;
  }

  /** Bytes that do not compress. */
  public static byte[] noise(int size) {
    byte[] bytes = new byte[size];
    new Random(size).nextBytes(bytes);
    return bytes;
  }

  private static String data(String ascii) {
    return "data " + ascii.length() + "\n" + ascii + "\n";
  }
}
