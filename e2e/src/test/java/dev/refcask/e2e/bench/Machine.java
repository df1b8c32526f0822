package dev.refcask.e2e.bench;

import com.sun.management.OperatingSystemMXBean;
import java.io.File;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Arrays;

/** What Linux says of the machine. */
final class Machine {
  private static final OperatingSystemMXBean SYSTEM =
      ManagementFactory.getPlatformMXBean(OperatingSystemMXBean.class);

  private Machine() {}

  static String describe() throws IOException {
    return "%d cores (%s), %.0f GiB, Java %s"
        .formatted(
            SYSTEM.getAvailableProcessors(),
            field(Path.of("/proc/cpuinfo"), "model name"),
            SYSTEM.getTotalMemorySize() / Math.pow(2, 30),
            Runtime.version());
  }

  /** Gives what the last server left running a few seconds to end, so the next does not pay. */
  static void awaitQuiet() {
    SYSTEM.getCpuLoad();
    for (int look = 0; look < 20; look++) {
      pause(Duration.ofMillis(150));
      if (SYSTEM.getCpuLoad() * SYSTEM.getAvailableProcessors() < 0.4) {
        return;
      }
    }
  }

  static void pause(Duration duration) {
    try {
      Thread.sleep(duration);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new IllegalStateException(e);
    }
  }

  /** The value in a file of {@code name: value} lines. */
  static String field(Path file, String name) throws IOException {
    return Files.readAllLines(file).stream()
        .filter(line -> line.startsWith(name))
        .map(line -> line.substring(line.indexOf(':') + 1).strip())
        .findFirst()
        .orElse("unknown");
  }

  /** Files that go while it looks count as empty. */
  static long bytesUnder(Path folder) {
    File[] children = folder.toFile().listFiles();
    return children == null
        ? folder.toFile().length()
        : Arrays.stream(children).mapToLong(child -> bytesUnder(child.toPath())).sum();
  }
}
