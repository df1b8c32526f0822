package dev.refcask.core.manifest;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.refcask.testing.Command;
import dev.refcask.testing.Git;
import java.nio.file.Path;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class RefNamesTest {
  @ParameterizedTest
  @ValueSource(
      strings = {
        "heads/main",
        "heads/ü/日本/😀",
        "heads/@",
        "heads/-x",
        "heads/a\"b'$",
        "heads/a.lock.b",
        "pull/1/head",
        "stash",
        "heads/a..b",
        "heads/a b",
        "heads/.a",
        "heads/a.",
        "heads/a/",
        "heads//a",
        "heads/a.lock",
        "heads/a.lock/b",
        "heads/a@{b",
        "heads/a\\b",
        "heads/a\\xff",
        "heads/a\nb",
        "heads/a~",
        "heads/a^",
        "heads/a:",
        "heads/a?",
        "heads/a*",
        "heads/a["
      })
  void aNameIsValidExactlyIfGitSaysSo(String belowRefs, @TempDir Path folder) {
    // Through standard input, as the encoding of arguments depends on the locale.
    ProcessBuilder check =
        Git.in(folder).process().command("xargs", "-0", "git", "check-ref-format");
    boolean gitAccepts = Command.run(check, belowRefs.getBytes(UTF_8)).succeeded();

    assertThat(RefNames.isValid(RefNames.fromBytes(("refs/" + belowRefs).getBytes(UTF_8))))
        .isEqualTo(gitAccepts);
  }

  @Test
  void anyBytesSurviveAsTextAndAsJson() {
    var random = new Random(1);
    for (int i = 0; i < 2000; i++) {
      byte[] bytes = new byte[1 + random.nextInt(12)];
      random.nextBytes(bytes);

      assertThat(
              RefNames.toBytes(Json.decode(Json.encode(RefNames.fromBytes(bytes)), String.class)))
          .isEqualTo(bytes);
    }
  }

  @Test
  void aLatin1NameIsValid() {
    assertThat(RefNames.isValid(RefNames.fromBytes("refs/heads/café".getBytes(ISO_8859_1))))
        .isTrue();
  }
}
