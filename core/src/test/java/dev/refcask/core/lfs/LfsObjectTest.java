package dev.refcask.core.lfs;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.refcask.core.manifest.Digest;
import java.util.Optional;
import org.junit.jupiter.api.Test;

class LfsObjectTest {
  private static final Digest OID = Digest.of(new byte[] {1});
  private static final String POINTER =
      "version https://git-lfs.github.com/spec/v1\noid sha256:" + OID + "\nsize 12\n";

  @Test
  void everySpellingThatGitLfsReadsIsAPointer() {
    var expected = Optional.of(new LfsObject(OID, 12));
    assertThat(parse(POINTER)).isEqualTo(expected);
    assertThat(parse(POINTER.strip())).isEqualTo(expected);
    assertThat(parse(POINTER.replace("\n", "\r\n"))).isEqualTo(expected);
    assertThat(parse(POINTER.replace("git-lfs.", "hawser."))).isEqualTo(expected);
    assertThat(parse(POINTER.replace("oid", "ext-0-zip sha256:" + "0".repeat(64) + "\noid")))
        .isEqualTo(expected);
  }

  @Test
  void textThatOnlyQuotesAPointerIsNotOne() {
    assertThat(parse("For example:\n" + POINTER)).isEmpty();
    assertThat(parse(POINTER + "and so on\n")).isEmpty();
    assertThat(parse(POINTER + " ".repeat(1024))).isEmpty();
    assertThat(parse(POINTER.replace("size 12", "size -12"))).isEmpty();
    assertThat(parse(POINTER.replace("size 12", "size " + "9".repeat(30)))).isEmpty();
  }

  private static Optional<LfsObject> parse(String text) {
    return LfsObject.namedBy(text.getBytes(UTF_8));
  }
}
