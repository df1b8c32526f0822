package dev.refcask.relay;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import io.micrometer.prometheusmetrics.PrometheusMeterRegistry;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.URI;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;

/**
 * Health and metrics. A server of its own shares no route with git's port, and no thread: it
 * answers while that one is saturated or draining.
 */
final class AdminServer implements AutoCloseable {
  private final ExecutorService threads = Executors.newCachedThreadPool();
  private final PrometheusMeterRegistry metrics;
  private final HttpServer server;
  private final URI url;
  private volatile boolean draining;

  private record Answer(int status, String text) {}

  AdminServer(Address address, PrometheusMeterRegistry metrics) {
    this.metrics = metrics;
    try {
      server = HttpServer.create(address.resolve(), 0);
    } catch (IOException e) {
      throw new UncheckedIOException("cannot listen on " + address + ": " + e.getMessage(), e);
    }
    url = URI.create("http://" + address.withPort(server.getAddress().getPort()));
    server.createContext("/", this::handle);
    server.setExecutor(threads);
    server.start();
  }

  URI url() {
    return url;
  }

  void reportDraining() {
    draining = true;
  }

  @Override
  public void close() {
    server.stop(0);
    threads.shutdownNow();
  }

  /** Readiness ignores the store: its outage would take every relay out, and hide their errors. */
  private Answer answer(String path) {
    return switch (path) {
      case "/healthz" -> new Answer(200, "ok\n");
      case "/readyz" -> draining ? new Answer(503, "draining\n") : new Answer(200, "ok\n");
      case "/metrics" -> new Answer(200, metrics.scrape());
      default -> new Answer(404, "this port serves /healthz, /readyz and /metrics\n");
    };
  }

  private void handle(HttpExchange exchange) throws IOException {
    try (exchange) {
      Answer answer = answer(exchange.getRequestURI().getPath());
      exchange.getResponseHeaders().set("Content-Type", "text/plain; version=0.0.4; charset=utf-8");
      if (exchange.getRequestMethod().equals("HEAD")) {
        exchange.sendResponseHeaders(answer.status(), -1);
      } else {
        byte[] body = answer.text().getBytes(UTF_8);
        exchange.sendResponseHeaders(answer.status(), body.length);
        exchange.getResponseBody().write(body);
      }
    }
  }
}
