package dev.refcask.e2e.access;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.refcask.e2e.TestRelay;
import dev.refcask.e2e.TestRepo;
import dev.refcask.e2e.WireClient;
import java.net.URI;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;

/** The least request that each route of a repository answers with 200. None changes anything. */
enum Route {
  LIST_REFS("GET", "/info/refs?service=git-upload-pack"),
  FETCH("POST", "/git-upload-pack"),
  EVENTS("HEAD", "/events"),
  OFFER_PUSH("GET", "/info/refs?service=git-receive-pack"),
  PUSH("POST", "/git-receive-pack"),
  GET_BRANCH("GET", "/default-branch"),
  SET_BRANCH("POST", "/default-branch");

  final String method;
  final String path;

  Route(String method, String path) {
    this.method = method;
    this.path = path;
  }

  static byte[] choosing(String branch, TestRepo repo) {
    return "{\"branch\":\"%s\",\"expected_manifest\":\"%s\"}"
        .formatted(branch, repo.snapshot().pointer().digest())
        .getBytes(UTF_8);
  }

  byte[] body(TestRepo repo) {
    return switch (this) {
      case FETCH, PUSH -> "0000".getBytes(UTF_8);
      case SET_BRANCH -> choosing("main", repo);
      default -> new byte[0];
    };
  }

  URI url(TestRelay relay, TestRepo repo) {
    return URI.create(relay.anonymousRemote(repo) + path);
  }

  /** The headers are names and values in turn. */
  HttpResponse<String> send(TestRelay relay, TestRepo repo, byte[] body, String... headers) {
    HttpRequest.Builder request =
        HttpRequest.newBuilder(url(relay, repo))
            .method(method, HttpRequest.BodyPublishers.ofByteArray(body))
            .header(
                "Content-Type",
                this == FETCH || this == PUSH
                    ? "application/x-" + path.substring(1) + "-request"
                    : "application/json");
    return WireClient.send(headers.length == 0 ? request : request.headers(headers));
  }

  HttpResponse<String> sendWithToken(TestRelay relay, TestRepo repo, String token) {
    return send(relay, repo, body(repo), "Authorization", "Bearer " + token);
  }
}
