package dev.refcask.core.manifest;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.ByteArrayOutputStream;
import java.nio.ByteBuffer;
import java.nio.CharBuffer;
import java.nio.charset.CharsetDecoder;
import java.nio.charset.CoderResult;
import java.util.HexFormat;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * The rules of git for ref names. Git's names are bytes and ours are text: a byte that is not UTF-8
 * is kept as {@code \xNN}, which is unambiguous because git allows no backslash in a name.
 */
public final class RefNames {
  public static final String HEADS = "refs/heads/";
  public static final String TAGS = "refs/tags/";
  public static final int MAX_BYTES = 4096;

  private static final Pattern FORBIDDEN =
      Pattern.compile(
          "[\\x00-\\x20\\x7f~^:?*\\[]|\\\\(?!x[89a-f][0-9a-f])|\\.\\.|@\\{|//|/\\.|\\.lock(/|\\z)|[/.]\\z");

  private static final Pattern ESCAPE = Pattern.compile("\\\\x([0-9a-f]{2})");

  private RefNames() {}

  /** Whether git's own server would store a ref of this name. */
  public static boolean isValid(String name) {
    return name.startsWith("refs/")
        && name.indexOf('/', "refs/".length()) > 0
        && toBytes(name).length <= MAX_BYTES
        && !FORBIDDEN.matcher(name).find();
  }

  /** The full name of a branch that is given with or without {@link #HEADS}. */
  public static String branch(String written) {
    String name = written.startsWith(HEADS) ? written : HEADS + written;
    if (!isValid(name)) {
      throw new IllegalArgumentException("'" + written + "' is not a valid branch name");
    }
    return name;
  }

  public static String fromBytes(byte[] bytes) {
    String plain = new String(bytes, UTF_8);
    if (plain.indexOf('\ufffd') < 0 && plain.indexOf('\\') < 0) {
      return plain;
    }
    CharsetDecoder decoder = UTF_8.newDecoder();
    ByteBuffer in = ByteBuffer.wrap(bytes);
    CharBuffer decoded = CharBuffer.allocate(bytes.length);
    var name = new StringBuilder();
    while (true) {
      CoderResult result = decoder.decode(in, decoded.clear(), true);
      name.append(decoded.flip().toString().replace("\\", "\\x5c"));
      if (!result.isError()) {
        return name.toString();
      }
      name.append("\\x").append(HexFormat.of().toHexDigits(in.get()));
    }
  }

  public static byte[] toBytes(String name) {
    if (name.indexOf('\\') < 0) {
      return name.getBytes(UTF_8);
    }
    var bytes = new ByteArrayOutputStream();
    Matcher escapes = ESCAPE.matcher(name);
    int from = 0;
    for (; escapes.find(); from = escapes.end()) {
      bytes.writeBytes(name.substring(from, escapes.start()).getBytes(UTF_8));
      bytes.write(HexFormat.fromHexDigits(escapes.group(1)));
    }
    bytes.writeBytes(name.substring(from).getBytes(UTF_8));
    return bytes.toByteArray();
  }
}
