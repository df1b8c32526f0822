package dev.refcask.relay;

import static org.assertj.core.api.Assertions.assertThat;

import dev.refcask.relay.connection.Connections;
import java.net.http.HttpResponse;
import java.nio.file.Path;
import java.time.Duration;
import java.util.concurrent.FutureTask;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class DrainingTest {
  @Test
  void aConnectionThatNeverRestsIsSentAwayAfterAWholeResponse(@TempDir Path folder)
      throws Exception {
    try (var plumbing = new Plumbing(folder, _ -> {})) {
      String slowRequest = "/plumbing/after/100";
      plumbing.get(slowRequest);
      var drain =
          new FutureTask<>(
              () -> plumbing.relay.part(Connections.class).drain(Duration.ofSeconds(8)));
      Thread.startVirtualThread(drain);

      HttpResponse<String> response;
      do {
        response = plumbing.get(slowRequest);
        assertThat(response.body()).isEqualTo("done");
      } while (!response.headers().allValues("Connection").contains("close"));

      assertThat(drain.get()).as("connections left at the timeout").isZero();
    }
  }
}
