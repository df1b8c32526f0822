package dev.refcask.core.store;

import org.jspecify.annotations.Nullable;

/** The store failed, or holds something that it should not. The message names the key. */
public class StoreException extends RuntimeException {

  public enum Kind {
    /** No answer, or one that says to come back later. */
    UNAVAILABLE,
    /** The credentials, bucket, region, endpoint or directory are wrong. */
    MISCONFIGURED,
    /** The store refused the request itself, or holds something that it should not. */
    FAULTY
  }

  private final String key;
  private final Kind kind;

  public StoreException(String key, String problem) {
    this(key, problem, null);
  }

  public StoreException(String key, String problem, @Nullable Throwable cause) {
    this(Kind.FAULTY, key, problem, cause);
  }

  public StoreException(Kind kind, String key, String problem, @Nullable Throwable cause) {
    super(key + ": " + problem, cause);
    this.key = key;
    this.kind = kind;
  }

  public String key() {
    return key;
  }

  public Kind kind() {
    return kind;
  }
}
