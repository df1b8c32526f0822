package dev.refcask.relay.web;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import com.samskivert.mustache.Mustache;
import com.samskivert.mustache.Template;
import dev.refcask.core.manifest.Digest;
import dev.refcask.relay.web.Page.Tab;
import io.micronaut.http.HttpHeaders;
import io.micronaut.http.MutableHttpResponse;
import java.io.IOException;
import java.io.InputStream;
import java.io.StringReader;
import java.io.UncheckedIOException;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/** Fills the templates, which escape every value, and tells the browser to run nothing. */
final class Html {
  private static final String STYLE = resource("style.css");
  private static final String POLICY =
      "default-src 'none'; style-src 'sha256-%s'; img-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'"
          .formatted(
              Base64.getEncoder().encodeToString(Digest.newHasher().digest(STYLE.getBytes(UTF_8))));
  private static final Mustache.Compiler COMPILER =
      Mustache.compiler()
          .emptyStringIsFalse(true)
          .withLoader(name -> new StringReader(resource(name + ".html")));
  private static final Map<String, Template> TEMPLATES = new ConcurrentHashMap<>();

  private record TabLink(String label, String href, boolean current) {}

  private record Header(
      String repo, String home, String cloneUrl, boolean archived, List<TabLink> tabs) {}

  private record Problem(int status, String reason, String text) {}

  private Html() {}

  static byte[] page(Visit visit, Page page) {
    Links links = visit.links();
    var tabs =
        List.of(
            new TabLink("Files", links.files(page.at(), List.of()), page.tab() == Tab.FILES),
            new TabLink("Commits", links.commits(page.at()), page.tab() == Tab.COMMITS),
            new TabLink("Branches", links.branches(), page.tab() == Tab.BRANCHES),
            new TabLink("Tags", links.tags(), page.tab() == Tab.TAGS),
            new TabLink("Pushes", links.pushes(), page.tab() == Tab.PUSHES));
    String repo = visit.snapshot().repo().toString();
    var header =
        new Header(
            repo, links.home(), visit.cloneUrl(), visit.snapshot().settings().archived(), tabs);
    return layout(
        page.title() + " · " + repo, fill("header", header), fill(page.template(), page.model()));
  }

  /** It names no repository, since the caller may not know of one. */
  static byte[] problem(int status, String reason, String text) {
    return layout(reason, "", fill("problem", new Problem(status, reason, text)));
  }

  static MutableHttpResponse<?> withHeaders(MutableHttpResponse<?> head) {
    return confine(head, "text/html; charset=utf-8", POLICY);
  }

  /** What every answer to a browser carries. Nothing is cached, since access can be revoked. */
  static MutableHttpResponse<?> confine(MutableHttpResponse<?> head, String type, String policy) {
    return head.header(HttpHeaders.CONTENT_TYPE, type)
        .header("X-Content-Type-Options", "nosniff")
        .header("Content-Security-Policy", policy)
        .header("Cross-Origin-Resource-Policy", "same-origin")
        .header("Referrer-Policy", "no-referrer")
        .header(HttpHeaders.CACHE_CONTROL, "no-store");
  }

  private static byte[] layout(String title, String header, String main) {
    return fill("layout", Map.of("title", title, "style", STYLE, "header", header, "main", main))
        .getBytes(UTF_8);
  }

  private static String fill(String template, Object model) {
    return TEMPLATES
        .computeIfAbsent(template, name -> COMPILER.compile(resource(name + ".html")))
        .execute(model);
  }

  /** A browser hashes the style with its line ends normalised, whatever the checkout made them. */
  private static String resource(String name) {
    try (InputStream in = requireNonNull(Html.class.getResourceAsStream(name), name)) {
      return new String(in.readAllBytes(), UTF_8).replace("\r\n", "\n");
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
