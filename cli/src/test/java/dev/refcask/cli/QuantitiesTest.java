package dev.refcask.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.time.Duration;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class QuantitiesTest {
  @ParameterizedTest
  @CsvSource({
    "1024, 1024",
    "20Gi, 21474836480",
    "20G, 20000000000",
    "20 gb, 20000000000",
    "1.5MiB, 1572864",
    "512m, 512000000",
    "7B, 7"
  })
  void aSizeIsReadAsPeopleWriteIt(String written, long bytes) {
    assertThat(ByteSize.parse(written).bytes()).isEqualTo(bytes);
  }

  @ParameterizedTest
  @ValueSource(strings = {"", "-1G", "G", "1,5G", "20i", "99999P"})
  void anythingElseIsNoSize(String written) {
    assertThatThrownBy(() -> ByteSize.parse(written)).isInstanceOf(IllegalArgumentException.class);
  }

  @ParameterizedTest
  @CsvSource({
    "90s, PT90S",
    "12h, PT12H",
    "30d, P30D",
    "1h30m, PT90M",
    "1h 30m, PT90M",
    "1.5h, PT90M",
    "250ms, PT0.25S",
    "2w, P14D",
    "0, PT0S"
  })
  void aDurationIsReadAsPeopleWriteIt(String written, Duration meant) {
    assertThat(Durations.parse(written)).isEqualTo(meant);
  }

  @ParameterizedTest
  @ValueSource(strings = {"", "30", "6M", "-1s", "1h30", "1y", "999999d"})
  void anythingElseIsNoDuration(String written) {
    assertThatThrownBy(() -> Durations.parse(written)).isInstanceOf(IllegalArgumentException.class);
  }
}
