package dev.refcask.e2e;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.util.HexFormat;
import java.util.List;
import java.util.zip.DeflaterOutputStream;
import org.eclipse.jgit.lib.Constants;
import org.eclipse.jgit.lib.ObjectInserter;

/** An object made by hand, for packs that git would not send, or not so quickly. */
@SuppressWarnings("ArrayRecordComponent") // Compared by id.
public record GitObject(int type, byte[] content) {
  public static GitObject blob(byte[] content) {
    return new GitObject(Constants.OBJ_BLOB, content);
  }

  public static GitObject tree(String fileName, GitObject blob) {
    var entry = new ByteArrayOutputStream();
    entry.writeBytes(("100644 " + fileName + "\0").getBytes(UTF_8));
    entry.writeBytes(HexFormat.of().parseHex(blob.id()));
    return new GitObject(Constants.OBJ_TREE, entry.toByteArray());
  }

  public static GitObject commit(GitObject tree, String... parents) {
    var text = new StringBuilder("tree " + tree.id() + "\n");
    for (String parent : parents) {
      text.append("parent ").append(parent).append("\n");
    }
    String person = "Test <test@example.com> 1700000000 +0000";
    text.append("author %s\ncommitter %s\n\nTest\n".formatted(person, person));
    return new GitObject(Constants.OBJ_COMMIT, text.toString().getBytes(UTF_8));
  }

  public String id() {
    try (var hasher = new ObjectInserter.Formatter()) {
      return hasher.idFor(type, content).name();
    }
  }

  public static byte[] pack(GitObject... objects) {
    return pack(List.of(objects));
  }

  public static byte[] pack(List<GitObject> objects) {
    var pack = new ByteArrayOutputStream();
    pack.writeBytes(
        ByteBuffer.allocate(12)
            .put(Constants.PACK_SIGNATURE)
            .putInt(2)
            .putInt(objects.size())
            .array());
    objects.forEach(object -> object.writeTo(pack));
    pack.writeBytes(Constants.newMessageDigest().digest(pack.toByteArray()));
    return pack.toByteArray();
  }

  private void writeTo(ByteArrayOutputStream pack) {
    int next = (type << 4) | (content.length & 0x0f);
    for (int size = content.length >>> 4; size > 0; size >>>= 7) {
      pack.write(next | 0x80);
      next = size & 0x7f;
    }
    pack.write(next);
    try (var deflater = new DeflaterOutputStream(pack)) {
      deflater.write(content);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
