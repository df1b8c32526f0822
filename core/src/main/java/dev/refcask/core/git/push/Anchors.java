package dev.refcask.core.git.push;

import static org.eclipse.jgit.lib.Constants.OBJ_COMMIT;
import static org.eclipse.jgit.lib.Constants.OBJ_TREE;

import dev.refcask.core.git.pack.Links;
import dev.refcask.core.git.pack.ReceivedPack;
import java.io.IOException;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Iterator;
import java.util.Map;
import java.util.Set;
import org.eclipse.jgit.errors.IncorrectObjectTypeException;
import org.eclipse.jgit.errors.MissingObjectException;
import org.eclipse.jgit.lib.ObjectId;
import org.eclipse.jgit.lib.ObjectReader;

/**
 * Shrinks what a pack needs from outside to a few objects that reach all the rest: as a rule, the
 * commits that it builds on. This is a fact about objects alone, so it holds for every attempt, and
 * it costs what the push changed, not what the repository holds.
 */
final class Anchors {
  private final ObjectReader reader;
  private final ReceivedPack pack;
  private final Map<ObjectId, Integer> unexplained = new HashMap<>();
  private final Set<ObjectId> seen = new HashSet<>();
  private final Deque<ObjectId> changedTrees = new ArrayDeque<>();
  private final Deque<ObjectId> unchangedTrees = new ArrayDeque<>();

  private Anchors(ObjectReader reader, ReceivedPack pack) {
    this.reader = reader;
    this.pack = pack;
  }

  /** If the refs reach all of these, and each has its type, they reach all that the pack needs. */
  static Map<ObjectId, Integer> of(ReceivedPack pack, ObjectReader reader) throws IOException {
    return new Anchors(reader, pack).find();
  }

  private Map<ObjectId, Integer> find() throws IOException {
    unexplained.putAll(pack.thinBases());
    unexplained.putAll(pack.outsideLinks());
    var anchors = new HashMap<ObjectId, Integer>();
    for (var link : pack.outsideLinks().entrySet()) {
      if (link.getValue() == OBJ_COMMIT) {
        anchors.put(link.getKey(), OBJ_COMMIT);
        unexplained.remove(link.getKey());
      }
    }
    for (Iterator<ObjectId> commits = anchors.keySet().iterator();
        !unexplained.isEmpty() && commits.hasNext(); ) {
      explainFrom(commits.next(), OBJ_COMMIT);
      explainFrom(changedTrees);
    }
    // Only a file that was copied or moved out of an unchanged folder needs these.
    while (!unexplained.isEmpty() && !unchangedTrees.isEmpty()) {
      explainFrom(unchangedTrees.remove(), OBJ_TREE);
      explainFrom(changedTrees);
    }
    anchors.putAll(unexplained);
    return anchors;
  }

  private void explainFrom(Deque<ObjectId> trees) throws IOException {
    while (!unexplained.isEmpty() && !trees.isEmpty()) {
      explainFrom(trees.remove(), OBJ_TREE);
    }
  }

  private void explainFrom(ObjectId parent, int parentType) throws IOException {
    byte[] data;
    try {
      data = reader.open(parent, parentType).getCachedBytes(Integer.MAX_VALUE);
    } catch (MissingObjectException | IncorrectObjectTypeException e) {
      // It explains nothing. Whether that refuses the push is decided with the refs.
      return;
    }
    Links.of(
        parentType,
        data,
        (id, type) -> {
          if (type != OBJ_COMMIT) {
            unexplained.remove(id, type);
          }
          if (type == OBJ_TREE && seen.add(id)) {
            // A tree that the pack links to was kept as it was, so the pack seldom links to its
            // inside.
            boolean kept = pack.outsideLinks().containsKey(id) && !pack.thinBases().containsKey(id);
            (kept ? unchangedTrees : changedTrees).add(id);
          }
        });
  }
}
