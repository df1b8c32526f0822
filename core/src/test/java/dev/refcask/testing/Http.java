package dev.refcask.testing;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.util.Map;
import java.util.TreeMap;

/** As much of HTTP/1.1 as passes between the AWS SDK and an S3 server. */
public final class Http {
  private Http() {}

  /** The target is the path and the query. Header names ignore case. */
  @SuppressWarnings("ArrayRecordComponent") // Never compared.
  public record Request(String method, String target, Map<String, String> headers, byte[] body) {

    public boolean is(String otherMethod) {
      return method.equals(otherMethod);
    }

    public boolean has(String header) {
      return headers.containsKey(header);
    }

    public boolean isConditionalWrite() {
      return is("PUT") && (has("If-Match") || has("If-None-Match"));
    }

    /** Sets a header, or removes it if the value is null. The result is unsigned. */
    public Request with(String header, String value) {
      var unsigned = changed(changed(headers, "Authorization", null), header, value);
      return new Request(method, target, unsigned, body);
    }

    /** The result is unsigned. */
    public Request withTarget(String other) {
      return new Request(method, other, changed(headers, "Authorization", null), body);
    }

    static Request read(InputStream in) throws IOException {
      String[] start = line(in).split(" ", 3);
      Map<String, String> headers = readHeaders(in);
      int length = Integer.parseInt(headers.getOrDefault("Content-Length", "0"));
      byte[] body = in.readNBytes(length);
      if (body.length < length) {
        throw new EOFException();
      }
      return new Request(start[0], start[1], headers, body);
    }

    void write(OutputStream out) throws IOException {
      writeHead(out, method + " " + target + " HTTP/1.1", headers);
      out.write(body);
      out.flush();
    }
  }

  /** The next {@code length} bytes of the stream are the body. */
  public record Response(int status, Map<String, String> headers, InputStream body, long length) {

    public static Response of(int status, String text) {
      return new Response(status, Map.of(), InputStream.nullInputStream(), 0).withText(text);
    }

    /** An S3 error document. */
    public static Response error(int status, String code) {
      return of(status, "<Error><Code>" + code + "</Code><Message>Injected</Message></Error>");
    }

    /** Sets a header, or removes it if the value is null. */
    public Response with(String header, String value) {
      return new Response(status, changed(headers, header, value), body, length);
    }

    public Response withText(String text) {
      return withBytes(text.getBytes(UTF_8));
    }

    /** Uses up the body. */
    public String text() throws IOException {
      return new String(body.readNBytes(Math.toIntExact(length)), UTF_8);
    }

    private Response withBytes(byte[] bytes) {
      var sized = changed(headers, "Content-Length", Integer.toString(bytes.length));
      sized.remove("Transfer-Encoding");
      return new Response(status, sized, new ByteArrayInputStream(bytes), bytes.length);
    }

    static Response read(InputStream in, Request request) throws IOException {
      int status = Integer.parseInt(line(in).split(" ", 3)[1]);
      Map<String, String> headers = readHeaders(in);
      if (status == 100) {
        return read(in, request);
      }
      if (request.is("HEAD")) {
        return new Response(status, headers, in, 0);
      }
      long length = Long.parseLong(headers.getOrDefault("Content-Length", "0"));
      var response = new Response(status, headers, in, length);
      return headers.containsKey("Transfer-Encoding") ? response.withBytes(chunks(in)) : response;
    }

    void write(OutputStream out, Request request) throws IOException {
      writeHead(out, "HTTP/1.1 " + status + " Status", headers);
      long left = request.is("HEAD") ? 0 : length;
      byte[] buffer = new byte[(int) Math.min(left, 64 * 1024)];
      while (left > 0) {
        int count = body.read(buffer, 0, (int) Math.min(left, buffer.length));
        if (count < 0) {
          out.flush();
          throw new EOFException();
        }
        out.write(buffer, 0, count);
        left -= count;
      }
      out.flush();
    }
  }

  private static Map<String, String> changed(Map<String, String> old, String name, String value) {
    var headers = new TreeMap<String, String>(String.CASE_INSENSITIVE_ORDER);
    headers.putAll(old);
    headers.compute(name, (_, _) -> value);
    return headers;
  }

  private static Map<String, String> readHeaders(InputStream in) throws IOException {
    var headers = new TreeMap<String, String>(String.CASE_INSENSITIVE_ORDER);
    for (String line = line(in); !line.isEmpty(); line = line(in)) {
      int colon = line.indexOf(':');
      headers.put(line.substring(0, colon), line.substring(colon + 1).strip());
    }
    return headers;
  }

  private static void writeHead(OutputStream out, String start, Map<String, String> headers)
      throws IOException {
    var head = new StringBuilder(start).append("\r\n");
    headers.forEach((name, value) -> head.append(name).append(": ").append(value).append("\r\n"));
    out.write(head.append("\r\n").toString().getBytes(UTF_8));
  }

  private static byte[] chunks(InputStream in) throws IOException {
    var body = new ByteArrayOutputStream();
    int size;
    do {
      size = Integer.parseInt(line(in), 16);
      body.write(in.readNBytes(size));
      line(in);
    } while (size > 0);
    return body.toByteArray();
  }

  private static String line(InputStream in) throws IOException {
    var line = new StringBuilder();
    for (int c = in.read(); c != '\n'; c = in.read()) {
      if (c < 0) {
        throw new EOFException();
      }
      line.append((char) c);
    }
    return line.toString().strip();
  }
}
