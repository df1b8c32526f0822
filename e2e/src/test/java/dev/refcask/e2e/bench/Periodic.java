package dev.refcask.e2e.bench;

import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;

/** Repeats an action beside a measurement, at a fixed rate or as near to it as it can. */
final class Periodic implements AutoCloseable {
  private final FutureTask<Timings> task;
  private volatile boolean stopped;

  Periodic(Duration period, Timings.Sample action) {
    task =
        new FutureTask<>(
            () -> {
              long start = System.nanoTime();
              var each = new ArrayList<Duration>();
              do {
                each.add(action.take());
                long due = start + period.toNanos() * each.size();
                TimeUnit.NANOSECONDS.sleep(due - System.nanoTime());
              } while (!stopped);
              return new Timings(each, Duration.ofNanos(System.nanoTime() - start));
            });
    Thread.ofPlatform().daemon().start(task);
  }

  /** Asks it to stop, and says whether it has. */
  boolean tryStop() {
    stopped = true;
    return task.isDone();
  }

  /** Throws if the action ever failed. */
  Timings stop() throws IOException {
    stopped = true;
    try {
      return task.get();
    } catch (InterruptedException | ExecutionException e) {
      throw new IOException("the work beside the load failed: " + e.getMessage(), e);
    }
  }

  @Override
  public void close() throws IOException {
    stop();
  }
}
