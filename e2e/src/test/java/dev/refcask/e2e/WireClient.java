package dev.refcask.e2e;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.Socket;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.util.List;

/** Speaks Smart HTTP to one repository, without git. */
public record WireClient(String remote, String token) {
  public static final HttpClient HTTP =
      HttpClient.newBuilder()
          .version(HttpClient.Version.HTTP_1_1)
          .proxy(HttpClient.Builder.NO_PROXY)
          .build();

  /** A request to a path below the repository, with the token. */
  public HttpRequest.Builder request(String path) {
    return HttpRequest.newBuilder(URI.create(remote + path))
        .timeout(Duration.ofMinutes(2))
        .header("Authorization", "Bearer " + token);
  }

  public HttpRequest.Builder post(String service, byte[] body) {
    return request("/" + service)
        .header("Content-Type", "application/x-" + service + "-request")
        .POST(HttpRequest.BodyPublishers.ofByteArray(body));
  }

  public HttpResponse<String> advertisement() {
    return send(request("/info/refs?service=git-upload-pack"));
  }

  /** A broken connection is a report too: one that says nothing. */
  public PushReport push(Push push) {
    try {
      HttpResponse<byte[]> response =
          send(post("git-receive-pack", push.bytes()), HttpResponse.BodyHandlers.ofByteArray());
      return PushReport.parse(response.statusCode(), response.body(), push.asksForSideBand());
    } catch (UncheckedIOException e) {
      return new PushReport(PushReport.NO_ANSWER, List.of(), e.toString());
    }
  }

  /** A connection on which a push's headers have been sent. The caller sends the body, or not. */
  public Socket beginPush(int bodyLength) throws IOException {
    URI url = URI.create(remote);
    String head =
        String.join(
            "\r\n",
            "POST " + url.getPath() + "/git-receive-pack HTTP/1.1",
            "Host: " + url.getAuthority(),
            "Authorization: Bearer " + token,
            "Content-Type: application/x-git-receive-pack-request",
            "Content-Length: " + bodyLength,
            "Connection: close",
            "\r\n");
    var socket = new Socket(url.getHost(), url.getPort());
    socket.getOutputStream().write(head.getBytes(StandardCharsets.UTF_8));
    return socket;
  }

  public static HttpResponse<String> get(String url) {
    return send(HttpRequest.newBuilder(URI.create(url)));
  }

  public static HttpResponse<String> send(HttpRequest.Builder request) {
    return send(request, HttpResponse.BodyHandlers.ofString(StandardCharsets.UTF_8));
  }

  public static <T> HttpResponse<T> send(
      HttpRequest.Builder request, HttpResponse.BodyHandler<T> body) {
    try {
      return HTTP.send(request.build(), body);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new IllegalStateException(e);
    }
  }
}
