package dev.refcask.operator.common;

import static java.util.Objects.requireNonNullElse;

import dev.refcask.crds.Reason;
import io.fabric8.kubernetes.api.model.Condition;
import io.fabric8.kubernetes.client.KubernetesClientException;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;

/** What a reconciliation found, before it becomes a condition. The message holds no secret. */
public record Finding(Reason reason, String message) {

  /** Keeps the time of the last transition while the status stays the same. */
  public Condition toCondition(String type, long generation, List<Condition> earlier, Instant now) {
    String since =
        earlier.stream()
            .filter(old -> old.getType().equals(type) && old.getStatus().equals(reason.status()))
            .map(Condition::getLastTransitionTime)
            .findAny()
            .orElse(now.truncatedTo(ChronoUnit.SECONDS).toString());
    return new Condition(since, message, generation, reason.text(), reason.status(), type);
  }

  public boolean isAmong(List<Condition> conditions) {
    return conditions.stream().anyMatch(old -> reason.text().equals(old.getReason()));
  }

  /** Prefers the API server's own words to the client's long account of the request. */
  public static Finding ofFailure(Throwable failure) {
    for (Throwable cause = failure; cause != null; cause = cause.getCause()) {
      if (cause instanceof KubernetesClientException refused && refused.getStatus() != null) {
        return new Finding(Reason.RETRYING, refused.getStatus().getMessage());
      }
    }
    return new Finding(
        Reason.RETRYING, requireNonNullElse(failure.getMessage(), failure.toString()));
  }
}
