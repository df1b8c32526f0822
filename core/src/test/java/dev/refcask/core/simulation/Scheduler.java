package dev.refcask.core.simulation;

import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.PriorityQueue;
import java.util.concurrent.CompletableFuture;
import java.util.function.BooleanSupplier;
import java.util.random.RandomGenerator;

/** Simulated time: runs one event after another, and jumps over the waits between them. */
final class Scheduler {
  /** A task that is ready starts up to this much later, which shuffles the tasks of a process. */
  private static final long JITTER_NANOS = 200_000;

  private static final Duration STUCK_AFTER = Duration.ofHours(1);

  private record Event(long at, long order, BooleanSupplier isWanted, Runnable action) {}

  private record Task(Fiber fiber, BooleanSupplier isAlive) {}

  private final PriorityQueue<Event> events =
      new PriorityQueue<>(Comparator.comparingLong(Event::at).thenComparingLong(Event::order));
  private final List<String> trace = new ArrayList<>();
  private final RandomGenerator random;
  private long now;
  private long scheduled;
  private Task running;

  Scheduler(RandomGenerator random) {
    this.random = random;
  }

  long nanos() {
    return now;
  }

  void note(String event) {
    trace.add(now / 1000 + "us " + event);
  }

  List<String> trace() {
    return trace;
  }

  /** For an action that never waits. */
  void after(long nanos, Runnable action) {
    schedule(nanos, () -> true, action);
  }

  /** For a task that may wait. It never runs again once it is not alive. */
  void start(BooleanSupplier isAlive, Runnable work) {
    var task = new Task(new Fiber(work), isAlive);
    schedule(random.nextLong(JITTER_NANOS), isAlive, () -> resume(task));
  }

  /** Suspends the running task. */
  void sleep(long nanos) {
    Task task = running;
    schedule(nanos, task.isAlive(), () -> resume(task));
    Fiber.suspend();
  }

  /** Suspends the running task until the future completes or the time is up. */
  @SuppressWarnings("FutureReturnValueIgnored") // Scheduling cannot fail.
  void await(CompletableFuture<?> future, long nanos) {
    Task task = running;
    boolean[] woken = {false};
    BooleanSupplier stillWaits = () -> !woken[0] && task.isAlive().getAsBoolean();
    Runnable wake =
        () -> {
          woken[0] = true;
          resume(task);
        };
    schedule(nanos, stillWaits, wake);
    future.whenComplete((_, _) -> schedule(random.nextLong(JITTER_NANOS), stillWaits, wake));
    Fiber.suspend();
  }

  void runUntilQuiet() {
    for (Event event; (event = events.poll()) != null; ) {
      if (event.isWanted().getAsBoolean()) {
        if (event.at() > STUCK_AFTER.toNanos()) {
          throw new AssertionError("a task is stuck");
        }
        now = event.at();
        event.action().run();
      }
    }
  }

  private void schedule(long nanos, BooleanSupplier isWanted, Runnable action) {
    events.add(new Event(now + nanos, scheduled++, isWanted, action));
  }

  private void resume(Task task) {
    running = task;
    task.fiber().resume();
    running = null;
  }
}
