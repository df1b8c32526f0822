package dev.refcask.e2e.lfs;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import dev.refcask.core.manifest.Digest;
import dev.refcask.core.manifest.Json;
import dev.refcask.e2e.WireClient;
import java.net.http.HttpRequest;
import java.net.http.HttpRequest.BodyPublishers;
import java.net.http.HttpResponse;

/** Speaks the LFS API without git-lfs. */
record LfsClient(WireClient wire) {
  private static final String JSON = "application/vnd.git-lfs+json";

  record Answer(int status, JsonNode body) {
    static Answer to(HttpRequest.Builder request) {
      HttpResponse<String> response = WireClient.send(request);
      if (!response.headers().firstValue("Content-Type").orElse("").equals(JSON)) {
        throw new AssertionError("not LFS's JSON: " + response + " " + response.body());
      }
      return new Answer(response.statusCode(), Json.tree(response.body().getBytes(UTF_8)));
    }

    String text(String jsonPointer) {
      return body.at(jsonPointer).asText();
    }
  }

  HttpRequest.Builder request(String path) {
    return wire.request("/info/lfs" + path).header("Accept", JSON);
  }

  HttpRequest.Builder postOf(String path, String json) {
    return request(path).header("Content-Type", JSON).POST(BodyPublishers.ofString(json));
  }

  Answer post(String path, String json) {
    return Answer.to(postOf(path, json));
  }

  Answer get(String path) {
    return Answer.to(request(path));
  }

  HttpRequest.Builder batchOf(String operation, String... objects) {
    return postOf(
        "/objects/batch",
        "{\"operation\":\"%s\",\"objects\":[%s]}".formatted(operation, String.join(",", objects)));
  }

  Answer batch(String operation, String... objects) {
    return Answer.to(batchOf(operation, objects));
  }

  int put(Digest oid, byte[] content) {
    return WireClient.send(request("/objects/" + oid).PUT(BodyPublishers.ofByteArray(content)))
        .statusCode();
  }

  Answer lock(String path) {
    return post("/locks", "{\"path\":\"" + path + "\"}");
  }

  static String object(byte[] content) {
    return "{\"oid\":\"%s\",\"size\":%d}".formatted(Digest.of(content), content.length);
  }
}
