package dev.refcask.relay.web;

import dev.refcask.core.git.browse.Slice;
import dev.refcask.core.manifest.RefNames;
import dev.refcask.core.manifest.RefValue;
import java.util.List;
import java.util.Map;

/** The pages that need no pack: branches, tags, and a repository with no default branch. */
final class RefPages {
  private static final int PAGE_REFS = 200;

  private record Row(String name, String files, String commits, String id, boolean isDefault) {}

  private record Listing(String kind, List<Row> refs, Visit.Pager pager) {}

  private record Unborn(String branch, String cloneUrl, boolean hasRefs, Links links) {}

  private RefPages() {}

  static Page branches(Visit visit) {
    Listing listing = list(visit, "branches", RefNames.HEADS, visit.links().branches());
    return new Page(Page.Tab.BRANCHES, "", "Branches", "refs", listing);
  }

  static Page tags(Visit visit) {
    Listing listing = list(visit, "tags", RefNames.TAGS, visit.links().tags());
    return new Page(Page.Tab.TAGS, "", "Tags", "refs", listing);
  }

  static Page unborn(Visit visit, Page.Tab tab) {
    String branch = Words.revision(visit.snapshot().manifest().head());
    boolean hasRefs = visit.snapshot().refs().size() > 0;
    return new Page(
        tab, "", branch, "unborn", new Unborn(branch, visit.cloneUrl(), hasRefs, visit.links()));
  }

  private static Listing list(Visit visit, String kind, String prefix, String link) {
    Slice<Map.Entry<String, RefValue>> shown =
        Slice.of(
            visit.snapshot().refs().startingWith(prefix).entrySet().stream(),
            visit.skip(),
            PAGE_REFS);
    return new Listing(
        kind,
        shown.map(ref -> row(visit, ref.getKey(), ref.getValue())),
        visit.pager(link, shown, PAGE_REFS));
  }

  private static Row row(Visit visit, String name, RefValue value) {
    return new Row(
        Words.revision(name),
        visit.links().files(name, List.of()),
        visit.links().commits(name),
        Words.shortId(value.target()),
        name.equals(visit.snapshot().manifest().head()));
  }
}
