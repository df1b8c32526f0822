package dev.refcask.core.git.browse;

import dev.refcask.core.manifest.RefNames;
import java.io.IOException;
import java.util.ArrayList;
import org.eclipse.jgit.lib.ObjectReader;
import org.eclipse.jgit.revwalk.RevTree;
import org.eclipse.jgit.treewalk.EmptyTreeIterator;
import org.eclipse.jgit.treewalk.TreeWalk;
import org.eclipse.jgit.treewalk.filter.TreeFilter;
import org.jspecify.annotations.Nullable;

/** A path in which two trees differ. */
public record ChangedFile(String path, How how) {
  /** A few small trees that name each other can unfold into billions of folders. */
  private static final int MAX_FOLDERS = 10_000;

  public enum How {
    ADDED,
    MODIFIED,
    DELETED
  }

  static Slice<ChangedFile> between(
      ObjectReader reader, @Nullable RevTree before, RevTree after, int size) throws IOException {
    var found = new ArrayList<ChangedFile>();
    try (var walk = new TreeWalk(reader)) {
      if (before == null) {
        walk.addTree(new EmptyTreeIterator());
      } else {
        walk.addTree(before);
      }
      walk.addTree(after);
      walk.setFilter(TreeFilter.ANY_DIFF);
      for (int folders = 0; found.size() <= size && walk.next(); ) {
        if (walk.getPathLength() > Revision.MAX_PATH_BYTES || folders > MAX_FOLDERS) {
          return new Slice<>(found, true);
        }
        if (walk.isSubtree()) {
          folders++;
          walk.enterSubtree();
        } else {
          found.add(new ChangedFile(RefNames.fromBytes(walk.getRawPath()), how(walk)));
        }
      }
    }
    return Slice.first(found, size);
  }

  private static How how(TreeWalk walk) {
    if (walk.getRawMode(0) == 0) {
      return How.ADDED;
    }
    return walk.getRawMode(1) == 0 ? How.DELETED : How.MODIFIED;
  }
}
