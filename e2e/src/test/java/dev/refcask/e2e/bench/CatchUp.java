package dev.refcask.e2e.bench;

import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import org.eclipse.jgit.lib.FileMode;
import org.eclipse.jgit.lib.ObjectId;
import org.eclipse.jgit.lib.Repository;
import org.eclipse.jgit.revwalk.RevCommit;
import org.eclipse.jgit.revwalk.RevFlag;
import org.eclipse.jgit.revwalk.RevObject;
import org.eclipse.jgit.revwalk.RevTree;
import org.eclipse.jgit.revwalk.RevWalk;
import org.eclipse.jgit.storage.file.FileRepositoryBuilder;
import org.eclipse.jgit.treewalk.CanonicalTreeParser;

/** A fetch from one past value of a branch to a later one, and the fewest objects that it needs. */
record CatchUp(String have, String want, int objects) {
  private static final int FEWEST_COMMITS = 5;
  private static final int MOST_COMMITS = 25;

  /** A commit, and how much is reachable from it. */
  private record Reach(String id, int commits, int objects) {}

  /** Every such fetch along the first-parent line, in a fixed random order. */
  static List<CatchUp> all(Path folder, List<String> oldestFirst) throws IOException {
    List<Reach> line = reaches(folder, oldestFirst);
    var all = new ArrayList<CatchUp>();
    for (int i = 0; i < line.size(); i++) {
      Reach have = line.get(i);
      for (Reach want : line.subList(i, Math.min(line.size(), i + MOST_COMMITS + 1))) {
        int commits = want.commits() - have.commits();
        if (commits >= FEWEST_COMMITS && commits <= MOST_COMMITS) {
          all.add(new CatchUp(have.id(), want.id(), want.objects() - have.objects()));
        }
      }
    }
    Collections.shuffle(all, new Random(1));
    return all;
  }

  private static List<Reach> reaches(Path folder, List<String> oldestFirst) throws IOException {
    try (Repository repository = new FileRepositoryBuilder().setGitDir(folder.toFile()).build();
        var walk = new RevWalk(repository)) {
      walk.setRetainBody(false);
      RevFlag counted = walk.newFlag("counted");
      var reaches = new ArrayList<Reach>();
      var pending = new ArrayDeque<RevObject>();
      int commits = 0;
      int objects = 0;
      for (String id : oldestFirst) {
        pending.push(walk.lookupCommit(ObjectId.fromString(id)));
        while (!pending.isEmpty()) {
          RevObject object = pending.pop();
          if (!object.has(counted)) {
            object.add(counted);
            objects++;
            commits += object instanceof RevCommit ? 1 : 0;
            pending.addAll(namedBy(object, walk));
          }
        }
        reaches.add(new Reach(id, commits, objects));
      }
      return reaches;
    }
  }

  private static List<RevObject> namedBy(RevObject object, RevWalk walk) throws IOException {
    var named = new ArrayList<RevObject>();
    if (object instanceof RevCommit commit) {
      walk.parseHeaders(commit);
      named.add(commit.getTree());
      Collections.addAll(named, commit.getParents());
    } else if (object instanceof RevTree) {
      var entry = new CanonicalTreeParser(null, walk.getObjectReader(), object);
      for (; !entry.eof(); entry.next(1)) {
        FileMode mode = entry.getEntryFileMode();
        if (!FileMode.GITLINK.equals(mode.getBits())) {
          named.add(walk.lookupAny(entry.getEntryObjectId(), mode.getObjectType()));
        }
      }
    }
    return named;
  }
}
