package dev.refcask.relay.web;

import dev.refcask.core.manifest.Change;
import dev.refcask.core.manifest.Keys;
import dev.refcask.core.manifest.Manifest;
import dev.refcask.core.manifest.Pointer;
import dev.refcask.core.manifest.RefNames;
import dev.refcask.core.publish.History;
import dev.refcask.core.publish.Repositories;
import dev.refcask.core.publish.Snapshot;
import dev.refcask.relay.http.Requests;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Who moved which refs, from the chain of manifests. Changes of settings are not for readers. */
final class PushPages {
  private static final int PAGE_MANIFESTS = 50;

  /** A page ends after the manifest that brings it this many, since one can hold many pushes. */
  private static final int PAGE_CHANGES = 50;

  private static final int MAX_EDITS = 10;

  private record Move(String name, String from, String to, @Nullable String href, boolean forced) {}

  private record Row(
      long sequence, String kind, String actor, String time, List<Move> moves, String moreMoves) {}

  private record Listing(List<Row> rows, Visit.Pager pager) {}

  private PushPages() {}

  static Page pushes(Visit visit, Repositories repositories) {
    Snapshot snapshot = visit.snapshot();
    long floor = snapshot.manifest().floor();
    Pointer start = start(visit, repositories);
    long oldest = Math.max(floor, start.sequence() - PAGE_MANIFESTS + 1);
    var rows = new ArrayList<Row>();
    Optional<Pointer> next = Optional.empty();
    Iterator<History.Link> chain =
        new History(repositories).newestFirst(snapshot.repo(), start, oldest).iterator();
    while (rows.size() < PAGE_CHANGES && chain.hasNext()) {
      Manifest manifest = chain.next().manifest();
      if (manifest.incarnation() != snapshot.manifest().incarnation()) {
        next = Optional.empty();
        break;
      }
      manifest.changes().reversed().forEach(it -> row(visit, manifest, it).ifPresent(rows::add));
      next = manifest.parentPointer().filter(parent -> parent.sequence() >= floor);
    }
    var pager =
        new Visit.Pager(
            null, next.map(from -> Links.with(visit.links().pushes(), "from", from)).orElse(null));
    return new Page(Page.Tab.PUSHES, "", "Pushes", "pushes", new Listing(rows, pager));
  }

  /** Nobody learns the digest of a manifest that was not published, so none can be asked for. */
  private static Pointer start(Visit visit, Repositories repositories) {
    Snapshot snapshot = visit.snapshot();
    String from = Requests.parameter(visit.request(), "from");
    if (from.isEmpty()) {
      return snapshot.pointer();
    }
    return Keys.manifestAt(snapshot.repo(), Keys.manifests(snapshot.repo()) + from)
        .filter(it -> it.sequence() >= snapshot.manifest().floor())
        .filter(it -> it.sequence() <= snapshot.sequence())
        .filter(it -> repositories.store().head(Keys.manifest(snapshot.repo(), it)).isPresent())
        .orElseThrow(() -> Visit.notFound("the history does not reach this point"));
  }

  private static Optional<Row> row(Visit visit, Manifest manifest, Change change) {
    List<Change.Edit> edits =
        change.edits().stream()
            .filter(edit -> edit.isRef() || edit.name().equals(Change.Edit.HEAD))
            .toList();
    if (edits.isEmpty()) {
      return Optional.empty();
    }
    return Optional.of(
        new Row(
            manifest.sequence(),
            Words.of(change.kind()),
            Words.name(change.actor()),
            Words.time(manifest.time()),
            edits.stream().limit(MAX_EDITS).map(edit -> move(visit, edit)).toList(),
            edits.size() > MAX_EDITS ? Integer.toString(edits.size() - MAX_EDITS) : ""));
  }

  private static Move move(Visit visit, Change.Edit edit) {
    String to = edit.to();
    // Only a branch is sure to name a commit.
    boolean linked = edit.name().startsWith(RefNames.HEADS);
    return new Move(
        Words.name(edit.name()),
        edit.from() == null ? "new" : Words.revision(edit.from()),
        to == null ? "deleted" : Words.revision(to),
        to != null && linked ? visit.links().commit(to) : null,
        edit.forced());
  }
}
