package dev.refcask.e2e.bench;

import java.io.Closeable;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.BooleanSupplier;
import java.util.function.IntFunction;
import java.util.stream.IntStream;

/** Closed loops: each client starts its next operation when its last has ended. None may fail. */
final class Load implements AutoCloseable {
  private static final Duration HUNG_AFTER = Duration.ofMinutes(20);

  /** An operation, and the connection that it uses. */
  record Client(Closeable connection, Operation operation) {}

  interface Operation {
    void run() throws IOException;

    /** Does the client's own work for this many runs ahead of the measurement. */
    default void prepare(int runs) {}
  }

  private final List<Client> clients;
  private volatile boolean failed;

  Load(int count, IntFunction<Client> client) {
    clients = IntStream.range(0, count).mapToObj(client).toList();
  }

  int clients() {
    return clients.size();
  }

  /** Runs the load unmeasured, and prepares for a measurement of the given length. */
  void warmUp(Duration warmUp, Duration measurement) throws IOException {
    Duration first = Timings.time(clients.getFirst().operation()::run);
    double rate = warmUp.isZero() ? 1e9 / first.toNanos() : run(warmUp).perSecond();
    int runs = (int) (2 * rate * measurement.toMillis() / 1000 / clients()) + 1;
    clients.forEach(client -> client.operation().prepare(runs));
  }

  /** Operations that are under way when the time is up finish, and count, as does their time. */
  Timings run(Duration duration) throws IOException {
    long end = System.nanoTime() + duration.toNanos();
    return runWhile(() -> System.nanoTime() - end < 0);
  }

  Timings run(int operations) throws IOException {
    var left = new AtomicInteger(operations);
    return runWhile(() -> left.getAndDecrement() > 0);
  }

  Timings runWhile(BooleanSupplier more) throws IOException {
    List<Callable<List<Duration>>> loops = new ArrayList<>();
    clients.forEach(client -> loops.add(() -> loop(client.operation(), more)));
    try (ExecutorService threads = Executors.newFixedThreadPool(loops.size())) {
      long start = System.nanoTime();
      var ended = threads.invokeAll(loops, HUNG_AFTER.toSeconds(), TimeUnit.SECONDS);
      Duration elapsed = Duration.ofNanos(System.nanoTime() - start);
      var each = new ArrayList<Duration>();
      for (Future<List<Duration>> loop : ended) {
        each.addAll(loop.get());
      }
      return new Timings(each, elapsed);
    } catch (InterruptedException | ExecutionException e) {
      throw new IOException("a client failed: " + e.getMessage(), e);
    }
  }

  private List<Duration> loop(Operation operation, BooleanSupplier more) throws IOException {
    var each = new ArrayList<Duration>();
    try {
      while (!failed && more.getAsBoolean()) {
        each.add(Timings.time(operation::run));
      }
      return each;
    } catch (IOException | RuntimeException e) {
      failed = true;
      throw e;
    }
  }

  @Override
  public void close() throws IOException {
    for (Client client : clients) {
      client.connection().close();
    }
  }
}
