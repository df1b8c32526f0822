package dev.refcask.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ProbeCommandTest {
  @TempDir Path folder;

  @Test
  void theVerdictIsPrintedAndWrittenIntoTheExistingReportFile() throws IOException {
    Path report = Files.writeString(folder.resolve("report"), "an older, longer text ".repeat(50));
    Path sameFile = Files.createLink(folder.resolve("link"), report);

    String json =
        Refcask.over(folder.resolve("store"))
            .with("REFCASK_JSON", "1")
            .run("probe", "--width=4", "--rounds=1", "--report-file=" + report)
            .text();

    assertThat(json).contains("\"verdict\":\"admitted\"");
    assertThat(sameFile).hasContent(json);
  }

  @Test
  void aStoreThatCannotBeUsedIsNoSuccess() throws IOException {
    Refcask.Result probe =
        Refcask.over(Files.createFile(folder.resolve("a-file"))).run("probe", "--deadline=1s");

    assertThat(probe.status()).isEqualTo(3);
    assertThat(probe.out()).startsWith("could not decide").hasLineCount(1);
  }
}
