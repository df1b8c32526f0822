package dev.refcask.core.git.fetch;

import dev.refcask.core.git.wire.PacketWriter;
import java.io.IOException;
import java.util.Arrays;
import java.util.List;
import java.util.Set;
import org.eclipse.jgit.lib.ObjectId;
import org.eclipse.jgit.lib.ObjectReader;
import org.eclipse.jgit.revwalk.RevCommit;
import org.eclipse.jgit.revwalk.RevSort;
import org.eclipse.jgit.revwalk.RevWalk;

/**
 * Tells the client which of its commits the server shares, and decides whether the pack follows.
 */
final class Negotiation {
  private final FetchRequest request;
  private final List<ObjectId> common;
  private final ObjectReader reader;

  Negotiation(FetchRequest request, List<ObjectId> common, ObjectReader reader) {
    this.request = request;
    this.common = common;
    this.reader = reader;
  }

  /** Writes all that precedes the pack, and says whether there is one. */
  boolean answer(ShallowBoundary boundary, PacketWriter out) throws IOException {
    return switch (request.version) {
      case V0 -> answerVersion0(boundary, out);
      case V2 -> answerVersion2(boundary, out);
    };
  }

  private boolean answerVersion2(ShallowBoundary boundary, PacketWriter out) throws IOException {
    boolean waitsForDone = request.asks("wait-for-done");
    if (request.wants.isEmpty() && !waitsForDone) {
      return false;
    }
    if (!request.done && (waitsForDone || !request.haves.isEmpty())) {
      out.line("acknowledgments");
      if (common.isEmpty()) {
        out.line("NAK");
      }
      common.forEach(id -> out.line("ACK " + id.name()));
      if (waitsForDone || !isReady()) {
        out.flush();
        return false;
      }
      out.line("ready").delimiter();
    }
    if (request.deepens() || !request.shallows.isEmpty()) {
      boundary.writeTo(out.line("shallow-info"));
      out.delimiter();
    }
    out.line("packfile");
    return true;
  }

  private boolean answerVersion0(ShallowBoundary boundary, PacketWriter out) throws IOException {
    if (request.wants.isEmpty()) {
      return false;
    }
    if (request.deepens()) {
      boundary.writeTo(out);
      out.flush();
    }
    if (!request.negotiates) {
      return false;
    }
    if (common.isEmpty()) {
      out.line("NAK");
      return request.done;
    }
    boolean detailed = request.asks("multi_ack_detailed");
    if (!detailed && !request.asks("multi_ack")) {
      out.line("ACK " + common.getFirst().name());
      return request.done;
    }
    common.forEach(id -> out.line("ACK " + id.name() + (detailed ? " common" : " continue")));
    String last = "ACK " + common.getLast().name();
    if (!request.done) {
      boolean ready = detailed && isReady();
      if (ready) {
        out.line(last + " ready");
      }
      out.line("NAK");
      if (!ready || !request.asks("no-done")) {
        return false;
      }
    }
    out.line(last);
    return true;
  }

  /**
   * Whether each wanted commit descends from a common one, so that more rounds would save little.
   */
  private boolean isReady() throws IOException {
    if (common.isEmpty()) {
      return false;
    }
    try (var walk = new RevWalk(reader)) {
      walk.setRetainBody(false);
      walk.assumeShallow(request.shallows);
      Set<RevCommit> wanted = ShallowBoundary.commits(walk, request.wants);
      Set<RevCommit> anchored = ShallowBoundary.commits(walk, common);
      walk.markStart(wanted);
      for (RevCommit commit : anchored) {
        walk.markUninteresting(commit);
      }
      walk.sort(RevSort.TOPO);
      walk.sort(RevSort.REVERSE, true);
      for (RevCommit commit; (commit = walk.next()) != null; ) {
        if (Arrays.stream(commit.getParents()).anyMatch(anchored::contains)) {
          anchored.add(commit);
        } else if (wanted.contains(commit)) {
          return false;
        }
      }
      return true;
    }
  }
}
