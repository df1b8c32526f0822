package dev.refcask.e2e.cluster;

import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.Comparator;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.io.TempDir;

/**
 * How long 1,000 resources take to be Ready: {@code make e2e SCENARIOS=ManyRepositoriesBenchmark}.
 */
@Order(Integer.MAX_VALUE)
@ExtendWith(Platform.Shared.class)
class ManyRepositoriesBenchmark {
  private static final int COUNT = 1000;
  @TempDir Path folder;

  @Test
  void aThousandRepositoriesBecomeReady(Platform platform) {
    Kubectl kubectl = platform.team("many", folder).kubectl();
    String all =
        IntStream.range(0, COUNT)
            .mapToObj(number -> "---\n" + Team.repository("r" + number, "") + "\n")
            .collect(Collectors.joining());

    Instant start = Instant.now();
    kubectl.tryWithInput(all, "create", "--filename=-").orFail();
    Instant applied = Instant.now();
    Kubectl.eventually()
        .pollInterval(Duration.ofSeconds(5))
        .until(
            () ->
                kubectl
                        .run("get", "rcrepo")
                        .lines()
                        .filter(line -> line.contains("Published"))
                        .count()
                    == COUNT);

    Instant last =
        kubectl
            .get(
                "rcrepo",
                "{range .items[*]}{.status.conditions[0].lastTransitionTime}{\"\\n\"}{end}")
            .lines()
            .map(Instant::parse)
            .max(Comparator.naturalOrder())
            .orElseThrow()
            .plusSeconds(1); // The times are rounded down.
    System.out.printf(
        "%d repositories: applied in %d s, all Ready in %d s%n",
        COUNT,
        Duration.between(start, applied).toSeconds(),
        Duration.between(start, last).toSeconds());
  }
}
