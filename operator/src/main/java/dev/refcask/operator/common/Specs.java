package dev.refcask.operator.common;

import static java.util.Objects.requireNonNullElse;

import dev.refcask.core.access.Role;
import dev.refcask.crds.Reason;
import dev.refcask.crds.RoleName;
import java.text.ParseException;
import java.time.DateTimeException;
import java.time.Duration;
import java.time.Instant;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Turns the values of a spec into those of the protocol. */
public final class Specs {
  private Specs() {}

  /** Reports what the protocol's own types refuse as the user's mistake, and not as a failure. */
  public static <T> T valid(Supplier<T> conversion) {
    try {
      return conversion.get();
    } catch (IllegalArgumentException | DateTimeException e) {
      throw new BlockedException(
          Reason.INVALID_SPEC, requireNonNullElse(e.getMessage(), e.toString()));
    }
  }

  public static @Nullable Instant time(@Nullable String text) {
    return text == null ? null : Instant.parse(text);
  }

  public static Duration duration(String text) {
    try {
      return io.fabric8.kubernetes.api.model.Duration.parse(text).getDuration();
    } catch (ParseException e) {
      throw new IllegalArgumentException("not a duration such as 12h or 30d: " + text, e);
    }
  }

  public static Role role(RoleName name) {
    return Role.valueOf(name.name());
  }
}
