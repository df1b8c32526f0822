package dev.refcask.core.manifest;

import static java.util.Objects.requireNonNull;

import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A self-contained git pack. Small ones have no stored index, as reading it costs more than making
 * it.
 */
public record PackEntry(
    DataRef pack, long objects, @Nullable DataRef index, @Nullable DataRef bitmap) {

  public PackEntry {
    requireNonNull(pack, "pack");
    if (objects < 1) {
      throw new IllegalArgumentException("pack without objects: " + pack.digest());
    }
  }

  public Stream<DataRef> data() {
    return Stream.concat(
        Stream.of(pack), Stream.concat(Stream.ofNullable(index), Stream.ofNullable(bitmap)));
  }
}
