package dev.refcask.relay.telemetry;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import dev.refcask.core.git.push.PushListener;
import dev.refcask.core.git.push.PushResult;
import dev.refcask.core.git.push.RefCommand;
import dev.refcask.core.manifest.RepoId;
import io.micrometer.core.instrument.Counter;
import io.micrometer.core.instrument.MeterRegistry;
import java.util.EnumMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.slf4j.spi.LoggingEventBuilder;

/** Counts each push by its outcome, and gives it one line in the log. */
public final class PushTelemetry implements PushListener {
  private static final Logger LOG = LoggerFactory.getLogger(PushTelemetry.class);
  private static final int REFS_LOGGED = 3;

  private enum Outcome {
    OK,
    PARTIAL,
    REFUSED,
    BAD_PACK,
    CONFLICT,
    UNKNOWN,
    FAILED;

    @Override
    public String toString() {
      return name().toLowerCase(Locale.ROOT);
    }
  }

  private final Map<Outcome, Counter> counters = new EnumMap<>(Outcome.class);

  public PushTelemetry(MeterRegistry metrics) {
    for (Outcome outcome : Outcome.values()) {
      counters.put(
          outcome,
          Counter.builder("refcask.pushes")
              .description("Pushes, by how they ended")
              .tag("outcome", outcome.toString())
              .register(metrics));
    }
  }

  @Override
  public void ended(RepoId repo, String actor, List<RefCommand> commands, PushResult result) {
    Outcome outcome = outcome(result, commands.size());
    requireNonNull(counters.get(outcome)).increment();
    LoggingEventBuilder entry =
        (outcome == Outcome.UNKNOWN ? LOG.atWarn() : LOG.atInfo())
            .addKeyValue("repo", repo)
            .addKeyValue("actor", actor)
            .addKeyValue("outcome", outcome)
            .addKeyValue("commands", commands.size())
            .addKeyValue(
                "refs",
                commands.stream().limit(REFS_LOGGED).map(RefCommand::name).collect(joining(",")));
    reason(result).map(reason -> entry.addKeyValue("reason", reason)).orElse(entry).log("push");
  }

  private static Outcome outcome(PushResult result, int commands) {
    return switch (result) {
      case PushResult.Decided(var refusals) when refusals.isEmpty() -> Outcome.OK;
      case PushResult.Decided(var refusals) when refusals.size() < commands -> Outcome.PARTIAL;
      case PushResult.Decided _ -> Outcome.REFUSED;
      case PushResult.BadPack _ -> Outcome.BAD_PACK;
      case PushResult.Conflict _ -> Outcome.CONFLICT;
      case PushResult.Unknown _ -> Outcome.UNKNOWN;
      case PushResult.Failed _ -> Outcome.FAILED;
    };
  }

  private static Optional<String> reason(PushResult result) {
    return switch (result) {
      case PushResult.Decided(var refusals) -> refusals.values().stream().findFirst();
      case PushResult.BadPack(String reason) -> Optional.of(reason);
      case PushResult.Failed(var cause) -> Optional.ofNullable(cause.getMessage());
      case PushResult.Conflict _, PushResult.Unknown _ -> Optional.empty();
    };
  }
}
