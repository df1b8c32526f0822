package dev.refcask.core.git.browse;

import java.util.List;
import java.util.function.Function;
import java.util.stream.Stream;

/** A part of a list, and whether more follows. */
public record Slice<T>(List<T> items, boolean more) {
  public static <T> Slice<T> of(Stream<T> all, int skip, int size) {
    return first(all.skip(skip).limit(size + 1L).toList(), size);
  }

  static <T> Slice<T> first(List<T> found, int size) {
    return new Slice<>(found.subList(0, Math.min(size, found.size())), found.size() > size);
  }

  public <U> List<U> map(Function<T, U> function) {
    return items.stream().map(function).toList();
  }
}
