package dev.refcask.e2e.events;

import dev.refcask.core.publish.Environment;
import java.time.Duration;
import java.time.Instant;
import java.util.concurrent.CompletableFuture;
import java.util.random.RandomGenerator;

/** The real environment, with a wall clock that is off. */
record WrongClock(Environment real, Duration offset) implements Environment {
  static WrongClock by(Duration offset) {
    return new WrongClock(Environment.system(), offset);
  }

  @Override
  public Instant now() {
    return real.now().plus(offset);
  }

  @Override
  public long nanoTime() {
    return real.nanoTime();
  }

  @Override
  public RandomGenerator random() {
    return real.random();
  }

  @Override
  public void sleep(Duration duration) {
    real.sleep(duration);
  }

  @Override
  public void start(Runnable task) {
    real.start(task);
  }

  @Override
  public boolean awaitDone(CompletableFuture<?> future, Duration limit) {
    return real.awaitDone(future, limit);
  }
}
