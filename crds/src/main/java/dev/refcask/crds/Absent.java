package dev.refcask.crds;

import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Kubernetes leaves empty collections out; the records never hold null in their place. */
final class Absent {
  private Absent() {}

  static <T> List<T> asEmpty(@Nullable List<T> list) {
    return list == null ? List.of() : list;
  }

  static Map<String, String> asEmpty(@Nullable Map<String, String> map) {
    return map == null ? Map.of() : map;
  }
}
