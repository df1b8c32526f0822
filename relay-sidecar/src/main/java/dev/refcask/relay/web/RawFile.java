package dev.refcask.relay.web;

import dev.refcask.core.git.Reply;
import dev.refcask.core.git.browse.Entry;
import dev.refcask.core.git.browse.Revision;
import dev.refcask.core.lfs.LfsFolder;
import dev.refcask.core.lfs.LfsObject;
import io.micronaut.http.HttpHeaders;
import io.micronaut.http.HttpResponse;
import io.micronaut.http.MediaType;
import io.micronaut.http.MutableHttpResponse;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.net.URLEncoder;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.stream.IntStream;
import org.eclipse.jgit.lib.ObjectLoader;

/** A file's own bytes, under a type that no browser runs. HTML and SVG are plain text here. */
record RawFile(MutableHttpResponse<?> head, Reply.Streamed body) {
  private static final String POLICY = "default-src 'none'; frame-ancestors 'none'; sandbox";
  private static final String TEXT = "text/plain; charset=utf-8";
  private static final String BINARY = MediaType.APPLICATION_OCTET_STREAM;

  /** As far as git looks to tell text from binary. */
  private static final int SNIFFED_BYTES = 8000;

  private static final Map<String, String> IMAGES =
      Map.of(
          "png", "image/png",
          "jpg", "image/jpeg",
          "jpeg", "image/jpeg",
          "gif", "image/gif",
          "webp", "image/webp");

  /** {@code release} frees what the revision reads from. It runs once the result is closed. */
  static RawFile of(Revision revision, List<String> path, LfsFolder lfs, Runnable release)
      throws IOException {
    Entry blob =
        revision.at(path).filter(Entry::isBlob).orElseThrow(() -> Visit.notFound("no such file"));
    Optional<LfsObject> large = largeFile(revision, blob, lfs);
    if (large.isPresent()) {
      return new RawFile(
          head(path, BINARY, large.get().size()),
          new Body(out -> lfs.writeTo(large.get().oid(), out), release));
    }
    ObjectLoader content = revision.open(blob);
    try (InputStream start = content.openStream()) {
      String type = isText(start.readNBytes(SNIFFED_BYTES)) ? TEXT : BINARY;
      return new RawFile(head(path, type, content.getSize()), new Body(content::copyTo, release));
    }
  }

  /** The stored LFS object that the blob stands for. */
  static Optional<LfsObject> largeFile(Revision revision, Entry blob, LfsFolder lfs)
      throws IOException {
    return revision
        .read(blob, LfsObject.MAX_POINTER_BYTES)
        .flatMap(LfsObject::namedBy)
        .flatMap(named -> lfs.find(named.oid()));
  }

  static Optional<String> imageType(List<String> path) {
    String name = path.isEmpty() ? "" : path.getLast().toLowerCase(Locale.ROOT);
    int dot = name.lastIndexOf('.');
    return dot < 0 ? Optional.empty() : Optional.ofNullable(IMAGES.get(name.substring(dot + 1)));
  }

  static boolean isText(byte[] content) {
    return IntStream.range(0, Math.min(content.length, SNIFFED_BYTES))
        .noneMatch(i -> content[i] == 0);
  }

  private static MutableHttpResponse<?> head(List<String> path, String unlessImage, long size) {
    String type = imageType(path).orElse(unlessImage);
    String name = path.isEmpty() ? "file" : Words.name(path.getLast());
    String disposition =
        "%s; filename*=UTF-8''%s"
            .formatted(
                type.equals(BINARY) ? "attachment" : "inline",
                URLEncoder.encode(name, StandardCharsets.UTF_8)
                    .replace("+", "%20")
                    .replace("*", "%2A"));
    return Html.confine(HttpResponse.ok(), type, POLICY)
        .header(HttpHeaders.CONTENT_DISPOSITION, disposition)
        .contentLength(size);
  }

  private interface Source {
    void copyTo(OutputStream out) throws IOException;
  }

  private record Body(Source source, Runnable release) implements Reply.Streamed {
    @Override
    public void writeTo(OutputStream out) throws IOException {
      source.copyTo(out);
    }

    @Override
    public void close() {
      release.run();
    }
  }
}
