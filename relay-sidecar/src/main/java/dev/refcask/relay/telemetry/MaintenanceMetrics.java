package dev.refcask.relay.telemetry;

import dev.refcask.core.maintenance.TaskListener;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Timer;
import java.time.Duration;

/** Times merges, repacks and sweeps, and counts those that fail. */
public record MaintenanceMetrics(MeterRegistry metrics) implements TaskListener {
  @Override
  public void finished(String task, Duration took, boolean succeeded) {
    Timer.builder("refcask.maintenance")
        .description("Background work")
        .tag("task", task)
        .tag("outcome", succeeded ? "ok" : "failed")
        .register(metrics)
        .record(took);
  }
}
