package dev.refcask.crds;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ChartCrdsTest {
  @ParameterizedTest
  @ValueSource(strings = {"gitbackends.refcask.dev-v1.yml", "gitrepositories.refcask.dev-v1.yml"})
  void theChartShipsTheCrdsThatTheClassesGenerate(String file) {
    var root = Path.of(System.getProperty("refcask.root"));

    assertThat(root.resolve("charts/refcask/files/" + file))
        .as("run `make crds`")
        .hasSameTextualContentAs(root.resolve("crds/target/classes/META-INF/fabric8/" + file));
  }
}
