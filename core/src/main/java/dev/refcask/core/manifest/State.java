package dev.refcask.core.manifest;

import java.util.Locale;

/** Where a repository is in its life. Only a live one is served. */
public enum State {
  LIVE,
  SUSPENDED,
  DELETED,
  PURGED;

  @Override
  public String toString() {
    return name().toLowerCase(Locale.ROOT);
  }
}
