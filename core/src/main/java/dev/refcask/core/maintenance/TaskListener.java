package dev.refcask.core.maintenance;

import java.time.Duration;

/** Hears how background work went, for metrics. */
@FunctionalInterface
public interface TaskListener {

  /** {@code task} is one of a few fixed words. */
  void finished(String task, Duration took, boolean succeeded);
}
