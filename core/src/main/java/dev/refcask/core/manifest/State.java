package dev.refcask.core.manifest;

/** Where a repository is in its life. Only a live one is served. */
public enum State {
  LIVE,
  SUSPENDED,
  DELETED,
  PURGED
}
