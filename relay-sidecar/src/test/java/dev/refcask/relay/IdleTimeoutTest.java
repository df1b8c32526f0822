package dev.refcask.relay;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import java.net.Socket;
import java.nio.file.Path;
import java.time.Duration;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class IdleTimeoutTest {
  private static final Duration TIMEOUT = Duration.ofSeconds(2);
  private static final Duration STEP = Duration.ofMillis(50);

  /** Of {@link #STEP} each: together, twice the timeout. */
  private static final int STEPS = 80;

  private static Plumbing plumbing;

  @BeforeAll
  static void start(@TempDir Path folder) {
    plumbing = new Plumbing(folder, config -> config.idleTimeout = TIMEOUT);
  }

  @AfterAll
  static void stop() {
    plumbing.close();
  }

  @Test
  void clientsThatStallAreCut() throws Exception {
    try (Socket between = plumbing.open("GET /plumbing/after/0");
        Socket upload = plumbing.open("POST /plumbing/count", "Content-Length: 100");
        Socket download = plumbing.open("GET /plumbing/endless")) {
      download.getInputStream().skipNBytes(1);

      assertThat(Plumbing.readToEnd(between)).endsWith("done");
      assertThat(Plumbing.readToEnd(upload)).isEmpty();
      await().atMost(Duration.ofMinutes(1)).until(() -> plumbing.controller.openBodies.get() == 0);
    }
  }

  @Test
  void clientsThatAreSlowOrWaitForUsAreNot() throws Exception {
    String last = "Connection: close";
    int large = 32 << 20;
    try (Socket waiting = plumbing.open("GET /plumbing/after/" + STEPS * STEP.toMillis(), last);
        Socket upload = plumbing.open("POST /plumbing/count", "Content-Length: " + STEPS, last);
        Socket heldBack = plumbing.open("POST /plumbing/gated", "Content-Length: 200000", last);
        Socket download = plumbing.open("GET /plumbing/whole/" + large, last)) {
      heldBack.getOutputStream().write(new byte[200_000]);
      for (int step = 0; step < STEPS; step++) {
        upload.getOutputStream().write(step);
        download.getInputStream().readNBytes(8192);
        Thread.sleep(STEP);
      }
      plumbing.controller.gate.countDown();

      assertThat(Plumbing.readToEnd(waiting)).endsWith("done");
      assertThat(Plumbing.readToEnd(upload)).endsWith("\r\n" + STEPS);
      assertThat(Plumbing.readToEnd(heldBack)).endsWith("200000");
      assertThat(Plumbing.readToEnd(download).length() + STEPS * 8192).isGreaterThan(large);
    }
  }
}
