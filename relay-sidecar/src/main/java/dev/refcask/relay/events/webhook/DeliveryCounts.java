package dev.refcask.relay.events.webhook;

import io.micrometer.core.instrument.Counter;
import io.micrometer.core.instrument.MeterRegistry;
import java.util.List;
import java.util.Locale;
import java.util.stream.Stream;

/** Counts attempts by their outcome. No label names a receiver. */
final class DeliveryCounts {
  enum Outcome {
    DELIVERED,
    FAILED,
    ABANDONED,
    NOT_ALLOWED
  }

  private final List<Counter> counters;

  DeliveryCounts(MeterRegistry metrics) {
    counters =
        Stream.of(Outcome.values())
            .map(
                outcome ->
                    Counter.builder("refcask.webhook.deliveries")
                        .description("Attempts to deliver a webhook")
                        .tag("outcome", outcome.name().toLowerCase(Locale.ROOT))
                        .register(metrics))
            .toList();
  }

  void add(Outcome outcome) {
    counters.get(outcome.ordinal()).increment();
  }
}
