package dev.refcask.relay.telemetry;

import static java.util.Objects.requireNonNull;

import io.micronaut.core.propagation.ThreadPropagatedContextElement;
import io.micronaut.http.HttpRequest;
import io.opentelemetry.api.trace.Span;
import io.opentelemetry.context.Scope;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.slf4j.MDC;

/** One request. On each thread that works for it, log lines get its id and spans its span. */
public final class Exchange implements ThreadPropagatedContextElement<Exchange.Outer> {
  static final String ATTRIBUTE = Exchange.class.getName();
  private static final String LOG_FIELD = "request_id";

  final long startNanos = System.nanoTime();
  final Span span;
  volatile int status;
  private final String id;

  /** What a thread was doing before it took up this request. */
  public record Outer(@Nullable String id, Scope span) {}

  Exchange(String id, Span span) {
    this.id = id;
    this.span = span;
  }

  public static Optional<Exchange> of(HttpRequest<?> request) {
    return request.getAttribute(ATTRIBUTE).map(Exchange.class::cast);
  }

  public String id() {
    return id;
  }

  @Override
  @SuppressWarnings("MustBeClosedChecker") // By restoreThreadContext.
  public Outer updateThreadContext() {
    var outer =
        new Outer(MDC.get(LOG_FIELD), span.isRecording() ? span.makeCurrent() : Scope.noop());
    MDC.put(LOG_FIELD, id);
    return outer;
  }

  @Override
  public void restoreThreadContext(@Nullable Outer outer) {
    requireNonNull(outer).span().close();
    if (outer.id() == null) {
      MDC.remove(LOG_FIELD);
    } else {
      MDC.put(LOG_FIELD, outer.id());
    }
  }
}
