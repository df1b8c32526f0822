package dev.refcask.core.git.pack;

import static org.eclipse.jgit.lib.Constants.OBJ_BLOB;
import static org.eclipse.jgit.lib.Constants.OBJ_COMMIT;
import static org.eclipse.jgit.lib.Constants.OBJ_TREE;

import dev.refcask.core.git.ClaimedIds;
import java.io.IOException;
import java.util.Arrays;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.eclipse.jgit.lib.Constants;
import org.eclipse.jgit.lib.ObjectChecker;
import org.eclipse.jgit.lib.ObjectId;
import org.jspecify.annotations.Nullable;

/**
 * One thread's fsck of received objects. It also gathers what they link to, so that no second walk
 * is needed.
 */
final class ObjectInspector {
  private static final int RECENT_SLOTS = 1 << 12;

  /** What all threads found. */
  record Findings(Map<ObjectId, Integer> linkTypes, Set<ObjectId> gitmodules, ClaimedIds claimed) {
    Findings() {
      this(new ConcurrentHashMap<>(), ConcurrentHashMap.newKeySet(), new ClaimedIds());
    }
  }

  private final Findings findings;

  /** Old histories, pallets/flask among them, have zero-padded modes; git only warns of those. */
  private final ObjectChecker checker =
      new ObjectChecker().setIgnore(ObjectChecker.ErrorType.ZERO_PADDED_FILEMODE, true);

  /**
   * Successive versions of a tree share almost all their entries, which need inspecting only once.
   */
  private final byte[] @Nullable [] recentEntries = new byte[RECENT_SLOTS][];

  ObjectInspector(Findings findings) {
    this.findings = findings;
  }

  void inspect(ObjectId id, int type, byte[] data) {
    try {
      // Given no id, the checker keeps no list of .gitmodules entries, which would grow with the
      // pack.
      checker.check(null, type, data);
      if (type == OBJ_TREE) {
        inspectEntries(id, data);
      } else {
        if (type != OBJ_BLOB && !hasWholeHeader(data)) {
          throw refusal(id, type, "its header is unterminated, or holds a NUL");
        }
        Links.of(type, data, this::link);
      }
    } catch (IOException e) {
      throw refusal(id, type, String.valueOf(e.getMessage()));
    } catch (IndexOutOfBoundsException e) {
      throw refusal(id, type, "it is cut short");
    }
  }

  /** Git checks this and JGit does not, though its parsers rely on it. */
  private static boolean hasWholeHeader(byte[] data) {
    for (int i = 0; i < data.length && data[i] != 0; i++) {
      if (data[i] == '\n' && (i + 1 == data.length || data[i + 1] == '\n')) {
        return true;
      }
    }
    return false;
  }

  private void inspectEntries(ObjectId tree, byte[] data) {
    for (var entry = new TreeCursor(data); entry.next(); ) {
      int slot = entry.idBits() & (RECENT_SLOTS - 1);
      byte[] recent = recentEntries[slot];
      if (recent == null
          || !Arrays.equals(recent, 0, recent.length, data, entry.start(), entry.end())) {
        inspectEntry(tree, entry);
        recentEntries[slot] = Arrays.copyOfRange(data, entry.start(), entry.end());
      }
    }
  }

  private void inspectEntry(ObjectId tree, TreeCursor entry) {
    switch (ReservedNames.of(entry.name())) {
      case GIT ->
          throw refusal(tree, OBJ_TREE, "it has an entry that some file system takes for .git");
      case GITMODULES -> {
        if (entry.isSymlink() || entry.type() != OBJ_BLOB) {
          throw refusal(tree, OBJ_TREE, "its .gitmodules is not a regular file");
        }
        findings.gitmodules().add(entry.id());
      }
      case ORDINARY -> {}
    }
    if (entry.type() != OBJ_COMMIT) {
      link(entry.id(), entry.type());
    }
  }

  private void link(ObjectId id, int type) {
    Integer earlier = findings.linkTypes().putIfAbsent(id, type);
    if (earlier == null) {
      BadPackException.checkClaim(findings.claimed(), id);
    } else if (earlier != type) {
      throw mistyped(id, earlier, type);
    }
  }

  static BadPackException mistyped(ObjectId id, int type, int usedAs) {
    return refusal(id, type, "it is also used as a " + Constants.typeString(usedAs));
  }

  private static BadPackException refusal(ObjectId id, int type, String problem) {
    return new BadPackException(
        "fsck: %s %s: %s".formatted(Constants.typeString(type), id.name(), problem));
  }
}
