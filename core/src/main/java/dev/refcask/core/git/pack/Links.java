package dev.refcask.core.git.pack;

import static org.eclipse.jgit.lib.Constants.OBJ_COMMIT;
import static org.eclipse.jgit.lib.Constants.OBJ_TAG;
import static org.eclipse.jgit.lib.Constants.OBJ_TREE;

import java.io.IOException;
import org.eclipse.jgit.lib.Constants;
import org.eclipse.jgit.lib.ObjectChecker;
import org.eclipse.jgit.lib.ObjectId;
import org.eclipse.jgit.util.MutableInteger;
import org.eclipse.jgit.util.RawParseUtils;

/** Finds the objects that a commit, tree or tag refers to. A submodule's commit is not one. */
public final class Links {
  private Links() {}

  @FunctionalInterface
  public interface Visitor {
    void link(ObjectId id, int type) throws IOException;
  }

  /** For an object that has passed fsck. */
  public static void of(int type, byte[] data, Visitor visitor) throws IOException {
    switch (type) {
      case OBJ_COMMIT -> {
        visitor.link(ObjectId.fromString(data, "tree ".length()), OBJ_TREE);
        int line = RawParseUtils.nextLF(data, 0);
        for (int id;
            (id = RawParseUtils.match(data, line, ObjectChecker.parent)) >= 0;
            line = RawParseUtils.nextLF(data, id)) {
          visitor.link(ObjectId.fromString(data, id), OBJ_COMMIT);
        }
      }
      case OBJ_TAG -> {
        ObjectId target = ObjectId.fromString(data, "object ".length());
        var typeName = new MutableInteger();
        typeName.value = RawParseUtils.nextLF(data, 0) + "type ".length();
        visitor.link(target, Constants.decodeTypeString(target, data, (byte) '\n', typeName));
      }
      case OBJ_TREE -> {
        for (var entry = new TreeCursor(data); entry.next(); ) {
          if (entry.type() != OBJ_COMMIT) {
            visitor.link(entry.id(), entry.type());
          }
        }
      }
      default -> {}
    }
  }
}
