package dev.refcask.conformance;

import static dev.refcask.conformance.Trial.bytes;
import static java.util.concurrent.TimeUnit.MILLISECONDS;

import dev.refcask.conformance.Round.Racer;
import dev.refcask.core.store.StoreException;
import dev.refcask.core.store.WriteOutcome;
import java.util.ArrayList;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutorCompletionService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.function.Function;

/** One round of each race. Every racer has its own bytes, so the read says whose write stands. */
final class RaceChecks {
  /**
   * Once a round has a winner and a loser, this long a silence makes the other racers' outcomes
   * unknown. SeaweedFS 4.18 can take minutes to answer the last of 32.
   */
  private static final long STRAGGLER_MILLIS = 1000;

  private RaceChecks() {}

  static void ifMatch(Trial trial, int width) {
    String key = trial.key("key");
    String etag = trial.seed(key, bytes("base"));
    race(trial, key, width, body -> trial.replace(key, body, etag));
  }

  static void ifNoneMatch(Trial trial, int width) {
    String key = trial.key("key");
    race(trial, key, width, body -> trial.create(key, body));
  }

  private static void race(
      Trial trial, String key, int width, Function<byte[], WriteOutcome> write) {
    var start = new CountDownLatch(width);
    var running = new IdentityHashMap<Future<Racer>, String>();
    try (var threads = Executors.newVirtualThreadPerTaskExecutor()) {
      var finished = new ExecutorCompletionService<Racer>(threads);
      for (int i = 0; i < width; i++) {
        String body = "racer " + i;
        running.put(finished.submit(racer(body, start, write)), body);
      }
      List<Racer> told = new ArrayList<>();
      try {
        while (!running.isEmpty()) {
          Future<Racer> next =
              hasWinnerAndLoser(told)
                  ? finished.poll(STRAGGLER_MILLIS, MILLISECONDS)
                  : finished.take();
          if (next == null) {
            break;
          }
          running.remove(next);
          told.add(next.resultNow());
        }
      } finally {
        threads.shutdownNow();
      }
      for (String body : running.values()) {
        told.add(new Racer.Answered(body, new WriteOutcome.Unknown("no answer in time")));
      }
      trial.require(new Round(told, trial.store().get(key)).judge());
    } catch (InterruptedException _) {
      Thread.currentThread().interrupt();
      throw new CancellationException();
    }
  }

  private static boolean hasWinnerAndLoser(List<Racer> told) {
    return told.stream().anyMatch(r -> r instanceof Racer.Answered(_, WriteOutcome.Written _))
        && told.stream()
            .anyMatch(r -> r instanceof Racer.Answered(_, WriteOutcome.PreconditionFailed _));
  }

  private static Callable<Racer> racer(
      String body, CountDownLatch start, Function<byte[], WriteOutcome> write) {
    return () -> {
      start.countDown();
      start.await();
      try {
        return new Racer.Answered(body, write.apply(bytes(body)));
      } catch (StoreException e) {
        String cause = String.valueOf(e.getMessage());
        return e.kind() == StoreException.Kind.UNAVAILABLE
            ? new Racer.Answered(body, new WriteOutcome.Unknown(cause))
            : new Racer.Refused(cause);
      }
    };
  }
}
