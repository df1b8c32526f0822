package dev.refcask.relay.telemetry;

import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Timer;
import io.micronaut.context.event.ApplicationEventListener;
import io.micronaut.core.order.Ordered;
import io.micronaut.core.propagation.MutablePropagatedContext;
import io.micronaut.http.BasicHttpAttributes;
import io.micronaut.http.HttpHeaders;
import io.micronaut.http.HttpMethod;
import io.micronaut.http.HttpRequest;
import io.micronaut.http.MutableHttpResponse;
import io.micronaut.http.annotation.RequestFilter;
import io.micronaut.http.annotation.ResponseFilter;
import io.micronaut.http.annotation.ServerFilter;
import io.micronaut.http.context.event.HttpRequestTerminatedEvent;
import io.opentelemetry.api.trace.Span;
import io.opentelemetry.api.trace.SpanKind;
import io.opentelemetry.api.trace.StatusCode;
import io.opentelemetry.api.trace.Tracer;
import io.opentelemetry.api.trace.propagation.W3CTraceContextPropagator;
import io.opentelemetry.context.Context;
import io.opentelemetry.context.propagation.TextMapGetter;
import java.util.HexFormat;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.LongAdder;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Gives each request an id and a span, and times it to the last byte of its response. */
@ServerFilter(ServerFilter.MATCH_ALL_PATTERN)
final class RequestTracker
    implements ApplicationEventListener<HttpRequestTerminatedEvent>, Ordered {
  private static final String ID_HEADER = "X-Request-Id";
  private static final Pattern PLAIN_ID = Pattern.compile("[A-Za-z0-9._-]{1,64}");
  private static final TextMapGetter<HttpHeaders> HEADERS = new HeaderGetter();

  /** The route is its template, so no label holds a client's text. */
  private record Series(HttpMethod method, String route, int status) {}

  private final MeterRegistry metrics;
  private final Tracer tracer;
  private final Map<Series, Timer> timers = new ConcurrentHashMap<>();
  private final LongAdder active = new LongAdder();

  RequestTracker(MeterRegistry metrics, Tracer tracer) {
    this.metrics = metrics;
    this.tracer = tracer;
    Gauge.builder("refcask.http.active.requests", active::sum)
        .description("Requests that are being answered")
        .register(metrics);
  }

  @Override
  public int getOrder() {
    return HIGHEST_PRECEDENCE;
  }

  @RequestFilter
  void begin(HttpRequest<?> request, MutablePropagatedContext context) {
    Context caller =
        W3CTraceContextPropagator.getInstance()
            .extract(Context.root(), request.getHeaders(), HEADERS);
    Span span =
        tracer.spanBuilder("HTTP").setSpanKind(SpanKind.SERVER).setParent(caller).startSpan();
    var exchange = new Exchange(idOf(request), span);
    request.setAttribute(Exchange.ATTRIBUTE, exchange);
    context.add(exchange);
    active.increment();
  }

  @ResponseFilter
  void answer(HttpRequest<?> request, MutableHttpResponse<?> response) {
    Exchange.of(request)
        .ifPresent(
            exchange -> {
              exchange.status = response.code();
              response.getHeaders().set(ID_HEADER, exchange.id());
            });
  }

  @Override
  public void onApplicationEvent(HttpRequestTerminatedEvent event) {
    HttpRequest<?> request = event.getSource();
    request.removeAttribute(Exchange.ATTRIBUTE, Exchange.class).ifPresent(it -> end(request, it));
  }

  private void end(HttpRequest<?> request, Exchange exchange) {
    active.decrement();
    String route = BasicHttpAttributes.getUriTemplate(request).orElse("none");
    timers
        .computeIfAbsent(new Series(request.getMethod(), route, exchange.status), this::newTimer)
        .record(System.nanoTime() - exchange.startNanos, TimeUnit.NANOSECONDS);
    if (exchange.span.isRecording()) {
      exchange
          .span
          .updateName(request.getMethod() + " " + route)
          .setAttribute("http.request.method", request.getMethod().name())
          .setAttribute("http.route", route)
          .setAttribute("http.response.status_code", exchange.status)
          .setAttribute("url.path", request.getPath())
          .setAttribute("refcask.request_id", exchange.id())
          .setStatus(exchange.status >= 500 ? StatusCode.ERROR : StatusCode.UNSET)
          .end();
    }
  }

  private Timer newTimer(Series series) {
    return Timer.builder("refcask.http.requests")
        .description("Requests, from their headers to the last byte of the response")
        .tag("method", series.method().name())
        .tag("route", series.route())
        .tag("status", Integer.toString(series.status()))
        .serviceLevelObjectives(Telemetry.latencyBuckets())
        .register(metrics);
  }

  /** An ingress's id is kept, so that its log and ours can be joined. */
  private static String idOf(HttpRequest<?> request) {
    String given = request.getHeaders().get(ID_HEADER);
    return given != null && PLAIN_ID.matcher(given).matches()
        ? given
        : HexFormat.of().toHexDigits(ThreadLocalRandom.current().nextLong());
  }

  private static final class HeaderGetter implements TextMapGetter<HttpHeaders> {
    @Override
    public Iterable<String> keys(HttpHeaders headers) {
      return headers.names();
    }

    @Override
    public @Nullable String get(@Nullable HttpHeaders headers, String name) {
      return headers == null ? null : headers.get(name);
    }
  }
}
