package dev.refcask.relay.web;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.net.URLDecoder;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;
import org.commonmark.renderer.html.UrlSanitizer;

/**
 * Where a document's links lead. Each is kept for its harmless scheme, built anew as one of our own
 * addresses, or dropped.
 *
 * @param folder the one that holds the document
 */
record MarkdownLinks(Links links, String at, List<String> folder) implements UrlSanitizer {
  private static final int MAX_URL_CHARS = 2048;
  private static final Pattern KEPT = Pattern.compile("(?i)https?://|mailto:|//|#");
  private static final Pattern SCHEME = Pattern.compile("[^/?#]*:");
  private static final Pattern STRAY_PERCENT = Pattern.compile("%(?!\\p{XDigit}{2})");

  @Override
  public String sanitizeLinkUrl(String url) {
    if (isInRepository(url)) {
      int fragment = url.indexOf('#');
      return links.files(at, resolve(url)) + (fragment < 0 ? "" : url.substring(fragment));
    }
    return url.length() <= MAX_URL_CHARS && KEPT.matcher(url).lookingAt() ? url : "";
  }

  @Override
  public String sanitizeImageUrl(String url) {
    return isShownAsImage(url) ? links.raw(at, resolve(url)) : "";
  }

  /** An image from another host would tell that host who reads the page. */
  boolean isShownAsImage(String url) {
    return isInRepository(url) && RawFile.imageType(resolve(url)).isPresent();
  }

  private static boolean isInRepository(String url) {
    return url.length() <= MAX_URL_CHARS
        && !KEPT.matcher(url).lookingAt()
        && !SCHEME.matcher(url).lookingAt();
  }

  private List<String> resolve(String url) {
    String encoded = STRAY_PERCENT.matcher(url.split("[?#]", 2)[0]).replaceAll("%25");
    String path = URLDecoder.decode(encoded.replace("+", "%2B"), UTF_8);
    var names = new ArrayList<String>(path.startsWith("/") ? List.of() : folder);
    for (String name : Visit.names(path)) {
      if (!name.equals("..") && !name.equals(".")) {
        names.add(name);
      } else if (name.equals("..") && !names.isEmpty()) {
        names.removeLast();
      }
    }
    return names;
  }
}
