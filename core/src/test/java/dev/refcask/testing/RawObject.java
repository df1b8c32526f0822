package dev.refcask.testing;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.eclipse.jgit.lib.Constants.OBJ_BLOB;
import static org.eclipse.jgit.lib.Constants.OBJ_COMMIT;
import static org.eclipse.jgit.lib.Constants.OBJ_TAG;
import static org.eclipse.jgit.lib.Constants.OBJ_TREE;

import java.io.ByteArrayOutputStream;
import java.security.MessageDigest;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.stream.Collectors;
import org.eclipse.jgit.lib.Constants;

/** A git object as bytes, valid or not, for tests that craft what stock git would not send. */
@SuppressWarnings("ArrayRecordComponent") // Compared by id.
public record RawObject(int type, byte[] data) {
  private static final String PERSON = "Test <test@example.com> 1700000000 +0000";

  public record TreeEntry(String mode, String name, RawObject object) {}

  public static RawObject blob(String text) {
    return new RawObject(OBJ_BLOB, text.getBytes(UTF_8));
  }

  public static TreeEntry entry(String name, RawObject object) {
    return new TreeEntry(object.type() == OBJ_TREE ? "40000" : "100644", name, object);
  }

  /** In the order given. */
  public static RawObject tree(TreeEntry... entries) {
    var bytes = new ByteArrayOutputStream();
    for (TreeEntry entry : entries) {
      bytes.writeBytes((entry.mode() + " " + entry.name() + "\0").getBytes(UTF_8));
      bytes.writeBytes(HexFormat.of().parseHex(entry.object().id()));
    }
    return new RawObject(OBJ_TREE, bytes.toByteArray());
  }

  public static RawObject commit(RawObject tree, RawObject... parents) {
    return commit(tree, Arrays.stream(parents).map(RawObject::id).toList());
  }

  public static RawObject commit(RawObject tree, List<String> parentIds) {
    String parentLines =
        parentIds.stream().map(id -> "parent " + id + "\n").collect(Collectors.joining());
    String text =
        "tree "
            + tree.id()
            + "\n"
            + parentLines
            + "author "
            + PERSON
            + "\ncommitter "
            + PERSON
            + "\n\nA commit\n";
    return new RawObject(OBJ_COMMIT, text.getBytes(UTF_8));
  }

  public static RawObject tag(String name, RawObject target) {
    String text =
        "object %s\ntype %s\ntag %s\ntagger %s\n\nA tag\n"
            .formatted(target.id(), Constants.typeString(target.type()), name, PERSON);
    return new RawObject(OBJ_TAG, text.getBytes(UTF_8));
  }

  public String id() {
    MessageDigest hasher = Constants.newMessageDigest();
    hasher.update((Constants.typeString(type) + " " + data.length + "\0").getBytes(UTF_8));
    return HexFormat.of().formatHex(hasher.digest(data));
  }
}
