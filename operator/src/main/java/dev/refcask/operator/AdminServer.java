package dev.refcask.operator;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import io.javaoperatorsdk.operator.Operator;
import io.micrometer.prometheusmetrics.PrometheusMeterRegistry;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.util.concurrent.Executors;

/** The operator's health, readiness and metrics. */
final class AdminServer {
  private static final int PORT = 9090;

  private AdminServer() {}

  static HttpServer start(Operator operator, PrometheusMeterRegistry metrics) throws IOException {
    var runtime = operator.getRuntimeInfo();
    HttpServer server = HttpServer.create(new InetSocketAddress(PORT), 0);
    server.setExecutor(Executors.newVirtualThreadPerTaskExecutor());
    server.createContext("/readyz", exchange -> verdict(exchange, runtime.isStarted()));
    server.createContext(
        "/healthz",
        exchange -> verdict(exchange, runtime.isStarted() && runtime.allEventSourcesAreHealthy()));
    server.createContext("/metrics", exchange -> send(exchange, 200, metrics.scrape()));
    server.start();
    return server;
  }

  private static void verdict(HttpExchange exchange, boolean well) throws IOException {
    send(exchange, well ? 200 : 503, well ? "ok\n" : "not watching the cluster\n");
  }

  private static void send(HttpExchange exchange, int status, String text) throws IOException {
    try (exchange) {
      byte[] body = text.getBytes(UTF_8);
      exchange.getResponseHeaders().set("Content-Type", "text/plain; version=0.0.4; charset=utf-8");
      exchange.sendResponseHeaders(status, body.length);
      exchange.getResponseBody().write(body);
    }
  }
}
