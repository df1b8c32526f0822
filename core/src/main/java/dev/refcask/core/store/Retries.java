package dev.refcask.core.store;

import dev.refcask.core.store.StoreException.Kind;
import java.time.Duration;
import java.util.concurrent.ThreadLocalRandom;
import java.util.function.Supplier;

/**
 * Repeats an idempotent S3 request. The SDK's strategies count attempts alone, and here time counts
 * too: ten quick failures are worth waiting out, and ten time-outs are not.
 */
final class Retries {
  private static final int MAX_ATTEMPTS = 10;
  private static final long FIRST_PAUSE_MILLIS = 10;
  private static final long MAX_PAUSE_MILLIS = 500;

  /** Counted from the first failure, so that a long transfer gets its second chance too. */
  private static final Duration PATIENCE = Duration.ofSeconds(4);

  private Retries() {}

  static <T> T call(String key, Supplier<T> request) {
    long firstFailure = 0;
    for (int attempt = 1; ; attempt++) {
      try {
        return request.get();
      } catch (RuntimeException e) {
        StoreException failure = S3Failures.translate(key, e);
        if (attempt == 1) {
          firstFailure = System.nanoTime();
        }
        if (failure.kind() != Kind.UNAVAILABLE
            || attempt == MAX_ATTEMPTS
            || System.nanoTime() - firstFailure > PATIENCE.toNanos()) {
          throw failure;
        }
        pause(attempt, failure);
      }
    }
  }

  static void run(String key, Runnable request) {
    call(
        key,
        () -> {
          request.run();
          return true;
        });
  }

  private static void pause(int attempt, StoreException failure) {
    long longest = Math.min(MAX_PAUSE_MILLIS, FIRST_PAUSE_MILLIS << (attempt - 1));
    try {
      Thread.sleep(ThreadLocalRandom.current().nextLong(longest / 2, longest + 1));
    } catch (InterruptedException _) {
      Thread.currentThread().interrupt();
      throw failure;
    }
  }
}
