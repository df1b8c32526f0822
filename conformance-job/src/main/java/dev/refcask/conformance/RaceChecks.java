package dev.refcask.conformance;

import static dev.refcask.conformance.Trial.bytes;

import dev.refcask.conformance.Round.Racer;
import dev.refcask.core.store.StoreException;
import dev.refcask.core.store.WriteOutcome;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.function.Function;
import java.util.stream.IntStream;

/** One round of each race. Every racer has its own bytes, so the read says whose write stands. */
final class RaceChecks {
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
    List<Callable<Racer>> racers =
        IntStream.range(0, width).mapToObj(i -> racer("racer " + i, start, write)).toList();
    try (var threads = Executors.newVirtualThreadPerTaskExecutor()) {
      List<Racer> told = threads.invokeAll(racers).stream().map(Future::resultNow).toList();
      trial.require(new Round(told, trial.store().get(key)).judge());
    } catch (InterruptedException _) {
      Thread.currentThread().interrupt();
      throw new CancellationException();
    }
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
