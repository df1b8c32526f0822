package dev.refcask.conformance;

/** The result of one try at one check. */
sealed interface Finding {

  record Passed() implements Finding {}

  record Failed(String expected, String got) implements Finding {}

  /** The try proves nothing either way, so it is made again on new keys. */
  record Inconclusive(String cause) implements Finding {}
}
