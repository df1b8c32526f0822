package dev.refcask.core.store;

import org.jspecify.annotations.Nullable;

/** The store failed, or holds something that it should not. The message names the key. */
public class StoreException extends RuntimeException {
  private final String key;

  public StoreException(String key, String problem) {
    this(key, problem, null);
  }

  public StoreException(String key, String problem, @Nullable Throwable cause) {
    super(key + ": " + problem, cause);
    this.key = key;
  }

  public String key() {
    return key;
  }
}
