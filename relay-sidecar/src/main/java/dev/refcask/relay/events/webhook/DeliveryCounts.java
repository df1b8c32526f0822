package dev.refcask.relay.events.webhook;

import static java.util.Objects.requireNonNull;

import io.micrometer.core.instrument.Counter;
import io.micrometer.core.instrument.MeterRegistry;
import java.util.EnumMap;
import java.util.Locale;
import java.util.Map;

/** Counts attempts by their outcome. No label names a receiver. */
final class DeliveryCounts {
  enum Outcome {
    DELIVERED,
    FAILED,
    ABANDONED,
    NOT_ALLOWED
  }

  private final Map<Outcome, Counter> counters = new EnumMap<>(Outcome.class);

  DeliveryCounts(MeterRegistry metrics) {
    for (Outcome outcome : Outcome.values()) {
      counters.put(
          outcome,
          Counter.builder("refcask.webhook.deliveries")
              .description("Attempts to deliver a webhook")
              .tag("outcome", outcome.name().toLowerCase(Locale.ROOT))
              .register(metrics));
    }
  }

  void add(Outcome outcome) {
    requireNonNull(counters.get(outcome)).increment();
  }
}
