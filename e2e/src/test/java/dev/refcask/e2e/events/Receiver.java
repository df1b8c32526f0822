package dev.refcask.e2e.events;

import com.fasterxml.jackson.databind.JsonNode;
import com.sun.net.httpserver.Headers;
import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import dev.refcask.core.manifest.Json;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.UUID;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.stream.Stream;

/** A webhook receiver on loopback. Each path has its own inbox and its own way to answer. */
final class Receiver implements AutoCloseable {
  private final HttpServer server;
  private final ExecutorService threads = Executors.newVirtualThreadPerTaskExecutor();

  @SuppressWarnings("ArrayRecordComponent") // Never compared.
  record Received(Headers headers, byte[] body, int answered) {
    JsonNode json() {
      return Json.tree(body);
    }

    String text(String pointer) {
      return json().at(pointer).asText();
    }

    String id() {
      return headers.getFirst("X-GitHub-Delivery");
    }
  }

  static final class Inbox {
    /** Takes the request, and never answers. */
    static final int HANG = 0;

    final BlockingQueue<Received> received = new LinkedBlockingQueue<>();
    final String url;
    volatile int status = 200;
    volatile String location;

    private Inbox(String url) {
      this.url = url;
    }

    Received next() {
      return Site.take(received);
    }

    /** Skips the attempts that were not accepted. */
    Received nextAccepted() {
      return Stream.generate(this::next)
          .filter(it -> it.answered() == 200)
          .findFirst()
          .orElseThrow();
    }

    private void handle(HttpExchange exchange) throws IOException {
      int answer = status;
      byte[] body = exchange.getRequestBody().readAllBytes();
      received.add(new Received(exchange.getRequestHeaders(), body, answer));
      if (answer != HANG) {
        if (location != null) {
          exchange.getResponseHeaders().set("Location", location);
        }
        exchange.sendResponseHeaders(answer, -1);
        exchange.close();
      }
    }
  }

  Receiver() {
    try {
      server = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    server.setExecutor(threads);
    server.start();
  }

  String origin() {
    return "http://127.0.0.1:" + server.getAddress().getPort();
  }

  /** At a new path below {@code folder}. The path is a secret, as a Flux receiver's is. */
  Inbox inbox(String folder) {
    String path = folder + "/secret-path-" + UUID.randomUUID();
    var inbox = new Inbox(origin() + path);
    server.createContext(path, inbox::handle);
    return inbox;
  }

  @Override
  public void close() {
    server.stop(0);
    threads.shutdownNow();
  }
}
