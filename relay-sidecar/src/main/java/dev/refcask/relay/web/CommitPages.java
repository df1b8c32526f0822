package dev.refcask.relay.web;

import dev.refcask.core.git.browse.ChangedFile;
import dev.refcask.core.git.browse.Commit;
import dev.refcask.core.git.browse.Revision;
import dev.refcask.core.git.browse.Slice;
import java.io.IOException;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The list of commits, and the page of one. */
final class CommitPages {
  private static final int PAGE_COMMITS = 50;
  private static final int MAX_CHANGED_FILES = 500;

  record CommitRow(String id, String href, String subject, String author, String time) {
    static CommitRow of(Commit commit, Links links) {
      return new CommitRow(
          Words.shortId(commit.id()),
          links.commit(commit.id()),
          commit.subject().isEmpty() ? "(no message)" : commit.subject(),
          Words.name(commit.author()),
          Words.time(commit.time()));
    }
  }

  private record Log(String revision, List<CommitRow> commits, Visit.Pager pager) {}

  private record Parent(String id, String href) {}

  private record ChangeRow(String how, String path, @Nullable String href) {}

  private record Details(
      CommitRow commit,
      String fullId,
      String body,
      List<Parent> parents,
      String files,
      List<ChangeRow> changes,
      boolean moreChanges) {}

  private CommitPages() {}

  static Page log(Visit visit, Revision revision) throws IOException {
    Links links = visit.links();
    Slice<Commit> shown = revision.log(visit.skip(), PAGE_COMMITS);
    var log =
        new Log(
            Words.revision(revision.name()),
            shown.map(commit -> CommitRow.of(commit, links)),
            visit.pager(links.commits(revision.name()), shown, PAGE_COMMITS));
    return new Page(Page.Tab.COMMITS, revision.name(), "Commits", "commits", log);
  }

  static Page commit(Visit visit, Revision revision) throws IOException {
    Links links = visit.links();
    Commit commit = revision.commit().orElseThrow(() -> Visit.notFound("this is not a commit"));
    Slice<ChangedFile> changes = revision.changes(MAX_CHANGED_FILES);
    var details =
        new Details(
            CommitRow.of(commit, links),
            commit.id(),
            commit.body(),
            commit.parents().stream()
                .map(id -> new Parent(Words.shortId(id), links.commit(id)))
                .toList(),
            links.files(commit.id(), List.of()),
            changes.map(file -> row(file, commit, links)),
            changes.more());
    return new Page(Page.Tab.COMMITS, commit.id(), details.commit().subject(), "commit", details);
  }

  private static ChangeRow row(ChangedFile file, Commit commit, Links links) {
    return new ChangeRow(
        Words.of(file.how()),
        Words.name(file.path()),
        file.how() == ChangedFile.How.DELETED
            ? null
            : links.files(commit.id(), Visit.names(file.path())));
  }
}
