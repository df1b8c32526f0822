package dev.refcask.e2e;

import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.IntFunction;
import java.util.function.Supplier;
import java.util.stream.IntStream;

/** Runs clients side by side. */
public final class AtOnce {
  private AtOnce() {}

  /** The result of each, in order. */
  public static <T> List<T> run(int clients, IntFunction<T> client) {
    var running = IntStream.range(0, clients).mapToObj(n -> start(() -> client.apply(n))).toList();
    return running.stream().map(CompletableFuture::join).toList();
  }

  public static <T> CompletableFuture<T> start(Supplier<T> client) {
    return CompletableFuture.supplyAsync(client, task -> new Thread(task).start());
  }
}
