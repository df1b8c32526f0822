package dev.refcask.relay.events;

import java.time.Duration;
import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CancellationException;
import java.util.concurrent.TimeUnit;

/** Wakes one waiting thread. Rings that it has not heard yet count as one. */
public final class Bell {
  private final BlockingQueue<Boolean> rung = new ArrayBlockingQueue<>(1);

  public void ring() {
    var _ = rung.offer(true);
  }

  /** Returns at the next ring, or when the time is up. */
  public void await(Duration limit) {
    try {
      var _ = rung.poll(limit.toNanos(), TimeUnit.NANOSECONDS);
    } catch (InterruptedException _) {
      Thread.currentThread().interrupt();
      throw new CancellationException("interrupted");
    }
  }
}
