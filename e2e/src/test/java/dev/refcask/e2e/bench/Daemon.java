package dev.refcask.e2e.bench;

import static org.awaitility.Awaitility.await;

import java.io.IOException;
import java.net.InetAddress;
import java.net.Socket;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.TimeUnit;

/** A server that runs as a child process, with its output in a file. */
final class Daemon implements AutoCloseable {
  private final Process process;
  private final Path log;

  Daemon(ProcessBuilder command, Path log) throws IOException {
    this.log = log;
    process = command.redirectErrorStream(true).redirectOutput(log.toFile()).start();
  }

  void awaitPort(int port) {
    awaitUntil(
        () -> {
          new Socket(InetAddress.getLoopbackAddress(), port).close();
          return true;
        });
  }

  void awaitUntil(Callable<Boolean> ready) {
    await()
        .pollInterval(Duration.ofMillis(10))
        .atMost(Duration.ofMinutes(2))
        .failFast("the server exited; see " + log, () -> !process.isAlive())
        .ignoreExceptions()
        .until(ready);
  }

  ProcessHandle handle() {
    return process.toHandle();
  }

  /** Asks first, so that a flight recording is written. */
  @Override
  public void close() {
    List<ProcessHandle> workers = process.descendants().toList();
    process.destroy();
    process.onExit().completeOnTimeout(process, 15, TimeUnit.SECONDS).join().destroyForcibly();
    workers.forEach(ProcessHandle::destroyForcibly);
  }
}
