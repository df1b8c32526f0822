package dev.refcask.cli;

import java.util.concurrent.CompletableFuture;

/** Turns SIGTERM and Ctrl-C into an event, and holds the JVM until it is closed. */
final class Termination implements AutoCloseable {
  private final CompletableFuture<Boolean> asked = new CompletableFuture<>();
  private final CompletableFuture<Boolean> finished = new CompletableFuture<>();

  Termination() {
    Runnable hold =
        () -> {
          asked.complete(true);
          finished.join();
        };
    Runtime.getRuntime().addShutdownHook(new Thread(hold, "termination"));
  }

  void await() {
    asked.join();
  }

  @Override
  public void close() {
    finished.complete(true);
  }
}
