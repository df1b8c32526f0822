package dev.refcask.core.maintenance.collection;

import dev.refcask.core.store.ObjectStore;
import java.util.stream.Stream;

/** A number of stored objects, and their size. */
public record Tally(long keys, long bytes) {
  public static final Tally NONE = new Tally(0, 0);

  public static Tally of(ObjectStore.Entry entry) {
    return new Tally(1, entry.size());
  }

  public static Tally of(Stream<ObjectStore.Entry> entries) {
    return entries.map(Tally::of).reduce(NONE, Tally::plus);
  }

  public Tally plus(Tally other) {
    return new Tally(keys + other.keys, bytes + other.bytes);
  }
}
