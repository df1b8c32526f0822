package dev.refcask.core.git.browse;

import dev.refcask.core.manifest.RefNames;
import org.eclipse.jgit.lib.FileMode;
import org.eclipse.jgit.lib.ObjectId;
import org.eclipse.jgit.treewalk.AbstractTreeIterator;

/**
 * Something in a tree.
 *
 * @param name exact to the byte, in the notation of {@link RefNames#fromBytes}
 */
public record Entry(String name, Kind kind, ObjectId id) {
  public enum Kind {
    FOLDER,
    FILE,
    SYMLINK,
    SUBMODULE
  }

  static Entry at(AbstractTreeIterator tree) {
    byte[] name = new byte[tree.getNameLength()];
    tree.getName(name, 0);
    Kind kind =
        switch (tree.getEntryRawMode() & FileMode.TYPE_MASK) {
          case FileMode.TYPE_TREE -> Kind.FOLDER;
          case FileMode.TYPE_SYMLINK -> Kind.SYMLINK;
          case FileMode.TYPE_GITLINK -> Kind.SUBMODULE;
          default -> Kind.FILE;
        };
    return new Entry(RefNames.fromBytes(name), kind, tree.getEntryObjectId());
  }

  public boolean isBlob() {
    return kind == Kind.FILE || kind == Kind.SYMLINK;
  }
}
