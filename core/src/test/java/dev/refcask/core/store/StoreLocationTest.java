package dev.refcask.core.store;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class StoreLocationTest {

  @ParameterizedTest
  @ValueSource(strings = {"s3://git/a/b", "s3://git/a/b/", "S3://git//a/b", " s3://git/a/b\n"})
  void everySpellingOfAPrefixIsTheSamePlace(String text) {
    assertThat(StoreLocation.parse(text))
        .isEqualTo(StoreLocation.S3.of("git", "a/b"))
        .hasToString("s3://git/a/b");
  }

  @Test
  void aBucketNeedsNoPrefix() {
    assertThat(StoreLocation.parse("s3://git/")).hasToString("s3://git");
  }

  @Test
  void anythingElseIsADirectory() {
    assertThat(StoreLocation.parse("./s3/git"))
        .isEqualTo(new StoreLocation.Directory(Path.of("./s3/git")));
    assertThat(StoreLocation.parse("~/git")).hasToString(System.getProperty("user.home") + "/git");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "",
        "s3://",
        "s3:/git",
        "s3:git",
        "s3//git",
        "gs://git",
        "https://s3.example.com/git",
        "s3://git/../other",
        "s3://key:hunter2@git"
      })
  void aMistypedUrlIsRefusedAndNeverTakenForADirectory(String text) {
    assertThatIllegalArgumentException()
        .isThrownBy(() -> StoreLocation.parse(text))
        .withMessageNotContaining("hunter2");
  }

  @ParameterizedTest
  @ValueSource(strings = {"s3.example.com", "store:9000", "https://k:hunter2@host", "http://a b"})
  void anEndpointIsAPlainHttpUrl(String url) {
    assertThatIllegalArgumentException()
        .isThrownBy(() -> StoreLocation.S3.of("git", "").withEndpoint(url))
        .withMessageContaining("https://HOST")
        .withMessageNotContaining("hunter2");
  }

  @Test
  void credentialsAreNeverPrinted() {
    assertThat(new StoreLocation.Credentials("id", "hunter2", "hunter2").toString())
        .doesNotContain("hunter2");
  }
}
