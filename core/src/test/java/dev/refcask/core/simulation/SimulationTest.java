package dev.refcask.core.simulation;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import ch.qos.logback.classic.Level;
import ch.qos.logback.classic.Logger;
import dev.refcask.core.manifest.Digest;
import dev.refcask.testing.Command;
import dev.refcask.testing.Tools;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.LongStream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.slf4j.LoggerFactory;

class SimulationTest {
  private static final long USUAL_SCHEDULES = 10_000;
  private static final long FIRST_SEED = Long.getLong("simulation.seed", 1);
  private static final long SCHEDULES = Long.getLong("simulation.schedules", USUAL_SCHEDULES);
  private static final int REPLAYED = 100;

  /** The processes have much to complain of. */
  private static final Logger LOG = (Logger) LoggerFactory.getLogger("dev.refcask.core");

  @TempDir Path folder;

  @BeforeAll
  static void silence() {
    LOG.setLevel(Level.OFF);
  }

  @AfterAll
  static void listenAgain() {
    LOG.setLevel(null);
  }

  @Test
  void everyScheduleIsLinearizableAndKeepsTheStoreWhole() throws Throwable {
    var next = new AtomicLong();
    var reached = new EnumMap<Situation, Integer>(Situation.class);
    int width = Runtime.getRuntime().availableProcessors();
    try (var threads = Executors.newFixedThreadPool(width)) {
      var lanes = new ArrayList<CompletableFuture<?>>();
      for (int lane = 0; lane < width; lane++) {
        Path cacheDir = folder.resolve("lane" + lane);
        lanes.add(CompletableFuture.runAsync(() -> runSeeds(next, cacheDir, reached), threads));
      }
      lanes.forEach(CompletableFuture::join);
    } catch (CompletionException e) {
      throw e.getCause();
    }
    System.out.println(SCHEDULES + " schedules from seed " + FIRST_SEED + " reached " + reached);
    if (SCHEDULES >= USUAL_SCHEDULES) {
      assertThat(reached).containsOnlyKeys(Situation.values());
    }
  }

  @Test
  void aSeedReplaysExactlyInAnotherJvm() {
    ProcessBuilder other = Tools.java(SimulationTest.class, folder.toString());
    other.command().add(1, Fiber.JVM_OPTION);

    List<String> here = fingerprints(folder);

    assertThat(here).hasSize(REPLAYED).doesNotHaveDuplicates();
    assertThat(Command.run(other).text().lines()).containsExactlyElementsOf(here);
  }

  /** The other JVM. */
  public static void main(String[] arguments) {
    silence();
    fingerprints(Path.of(arguments[0])).forEach(System.out::println);
  }

  /** A trace has every store call with its time, and its keys have the digest of every write. */
  private static List<String> fingerprints(Path cacheDir) {
    return LongStream.rangeClosed(1, REPLAYED)
        .mapToObj(seed -> String.join("\n", Simulation.run(seed, cacheDir).trace()))
        .map(trace -> Digest.of(trace.getBytes(UTF_8)).hex())
        .toList();
  }

  private static void runSeeds(AtomicLong next, Path cacheDir, Map<Situation, Integer> reached) {
    try {
      for (long i; (i = next.getAndIncrement()) < SCHEDULES; ) {
        Simulation.Run run = Simulation.run(FIRST_SEED + i, cacheDir);
        synchronized (reached) {
          run.reached().forEach(situation -> reached.merge(situation, 1, Integer::sum));
        }
      }
    } finally {
      // The first failure stops the other lanes.
      next.set(SCHEDULES);
    }
  }
}
