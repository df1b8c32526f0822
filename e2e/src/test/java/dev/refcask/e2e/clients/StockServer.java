package dev.refcask.e2e.clients;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import dev.refcask.testing.Command;
import dev.refcask.testing.Git;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Objects;

/**
 * Git's own {@code git-http-backend} over one bare repository, as the reference for what a server
 * should do.
 */
final class StockServer implements AutoCloseable {
  private final Git repository;
  private final HttpServer server;

  StockServer(Path folder) throws IOException {
    repository = Git.in(folder.resolve("repo.git"));
    repository.ok("init", "--quiet", "--bare");
    for (String option :
        List.of(
            "http.receivepack",
            "uploadpack.allowFilter",
            "uploadpack.allowReachableSHA1InWant",
            "receive.fsckObjects",
            "receive.advertisePushOptions")) {
      repository.ok("config", option, "true");
    }
    server =
        HttpServer.create(
            new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0, "/", this::serve);
    server.start();
  }

  String url() {
    return "http://127.0.0.1:" + server.getAddress().getPort() + "/repo.git";
  }

  /** Stock git serves whatever it still stores, where refcask serves only what the refs reach. */
  void forgetUnreachable() {
    repository.ok("gc", "--quiet", "--prune=now");
  }

  private void serve(HttpExchange exchange) throws IOException {
    try (exchange) {
      ProcessBuilder backend = repository.process("http-backend");
      Map<String, String> cgi = backend.environment();
      cgi.put("GIT_PROJECT_ROOT", repository.directory().getParent().toString());
      cgi.put("GIT_HTTP_EXPORT_ALL", "1");
      cgi.put("REQUEST_METHOD", exchange.getRequestMethod());
      cgi.put("PATH_INFO", exchange.getRequestURI().getPath());
      cgi.put("QUERY_STRING", Objects.toString(exchange.getRequestURI().getRawQuery(), ""));
      Map.of(
              "Content-Type",
              "CONTENT_TYPE",
              "Content-Encoding",
              "HTTP_CONTENT_ENCODING",
              "Git-Protocol",
              "HTTP_GIT_PROTOCOL")
          .forEach(
              (header, variable) ->
                  cgi.put(
                      variable,
                      Objects.toString(exchange.getRequestHeaders().getFirst(header), "")));

      String[] reply =
          new String(
                  Command.run(backend, exchange.getRequestBody().readAllBytes()).stdoutBytes(),
                  ISO_8859_1)
              .split("\r\n\r\n", 2);
      reply[0]
          .lines()
          .map(line -> line.split(": ", 2))
          .forEach(header -> exchange.getResponseHeaders().add(header[0], header[1]));
      String status = exchange.getResponseHeaders().getFirst("Status");
      exchange.sendResponseHeaders(status == null ? 200 : Integer.parseInt(status, 0, 3, 10), 0);
      exchange.getResponseBody().write(reply[1].getBytes(ISO_8859_1));
    }
  }

  @Override
  public void close() {
    server.stop(0);
  }
}
