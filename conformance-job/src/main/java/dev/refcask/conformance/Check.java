package dev.refcask.conformance;

import java.util.Locale;

/** What the probe tries, in order. */
public enum Check {
  MISSING_KEY,
  CREATE,
  DUPLICATE_CREATE,
  ETAG_AGREEMENT,
  CURRENT_IF_MATCH,
  STALE_IF_MATCH,
  IF_MATCH_MISSING_KEY,
  READ_AFTER_WRITE,
  IF_MATCH_RACE,
  IF_NONE_MATCH_RACE,
  LIST,
  COPY,
  MULTIPART,
  DELETE;

  @Override
  public String toString() {
    return name().toLowerCase(Locale.ROOT).replace('_', '-');
  }
}
