package dev.refcask.core.manifest;

import java.util.Collections;
import java.util.SortedMap;
import java.util.SortedSet;
import org.jspecify.annotations.Nullable;

/** A manifest's refs: a shared table, if there are many, and what has changed since. */
public record StoredRefs(
    @Nullable DataRef table, SortedMap<String, RefValue> inline, SortedSet<String> deleted) {
  public static final StoredRefs NONE =
      new StoredRefs(null, Collections.emptySortedMap(), Collections.emptySortedSet());
}
