package dev.refcask.relay.web;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.net.URLEncoder;
import java.util.List;

/**
 * The addresses of one repository's pages. Refs and paths go in the query, where neither a browser
 * nor a proxy tidies dots and slashes away, and a branch's name cannot run into a file's.
 */
record Links(String home) {
  String files(String at, List<String> path) {
    return home + "/files" + place(at, path);
  }

  String raw(String at, List<String> path) {
    return home + "/raw" + place(at, path);
  }

  String commits(String at) {
    return home + "/commits" + place(at, List.of());
  }

  String commit(String id) {
    return home + "/commit/" + id;
  }

  String branches() {
    return home + "/branches";
  }

  String tags() {
    return home + "/tags";
  }

  String pushes() {
    return home + "/pushes";
  }

  static String with(String link, String parameter, Object value) {
    return link + (link.contains("?") ? "&" : "?") + parameter + "=" + encode(value.toString());
  }

  private static String place(String at, List<String> path) {
    String query = "?at=" + encode(at);
    return path.isEmpty() ? query : with(query, "path", String.join("/", path));
  }

  private static String encode(String text) {
    return URLEncoder.encode(text, UTF_8).replace("%2F", "/");
  }
}
