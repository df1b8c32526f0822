package dev.refcask.core.store;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.time.Duration;
import org.junit.jupiter.api.Test;

class S3UploadTest {
  private static final Payload PAYLOAD = Payload.of(new byte[1 << 20]);
  private static final Duration SILENCE = Duration.ofSeconds(1);

  @Test
  void aStoreThatStopsReadingDoesNotHoldTheWriterForEver() throws IOException {
    try (var deaf = new ServerSocket(0, 1, InetAddress.getLoopbackAddress());
        var socket = new Socket(deaf.getInetAddress(), deaf.getLocalPort())) {
      var upload = new S3Upload(PAYLOAD, 0, PAYLOAD.size(), SILENCE);

      assertThatThrownBy(
              () ->
                  upload.send(
                      _ -> {
                        try {
                          while (true) {
                            socket.getOutputStream().write(new byte[1 << 16]);
                          }
                        } catch (IOException e) {
                          throw new UncheckedIOException(e);
                        }
                      }))
          .hasMessageContaining("stopped reading");
    }
  }

  @Test
  void anUploadThatMovesMayTakeLongerThanTheSilenceAllowed() {
    var upload = new S3Upload(PAYLOAD, 0, PAYLOAD.size(), SILENCE);

    int sent =
        upload.send(
            body -> {
              try (InputStream in = body.contentStreamProvider().newStream()) {
                int total = 0;
                for (int i = 0; i < 128; i++) {
                  total += in.readNBytes(8192).length;
                  Thread.sleep(20);
                }
                return total;
              } catch (IOException | InterruptedException e) {
                throw new IllegalStateException(e);
              }
            });

    assertThat(sent).isEqualTo(1 << 20);
  }
}
