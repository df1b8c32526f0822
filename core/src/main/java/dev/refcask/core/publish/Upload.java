package dev.refcask.core.publish;

import dev.refcask.core.manifest.DataRef;
import dev.refcask.core.manifest.Digest;
import dev.refcask.core.store.Payload;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/** Data that a publication brings. It is stored once for each epoch under which it is attempted. */
public final class Upload {
  private final DataRef.Kind kind;
  private final Digest digest;
  private final Payload payload;
  private final Set<String> storedAt = ConcurrentHashMap.newKeySet();

  private volatile @Nullable String source;

  public Upload(DataRef.Kind kind, Digest digest, Payload payload) {
    this.kind = kind;
    this.digest = digest;
    this.payload = payload;
  }

  public static Upload of(DataRef.Kind kind, byte[] bytes) {
    return new Upload(kind, Digest.of(bytes), Payload.of(bytes));
  }

  public Digest digest() {
    return digest;
  }

  /** Names a key that holds the same bytes, so that the store can copy them itself. */
  public void copyFrom(@Nullable String key) {
    source = key;
  }

  @Nullable String source() {
    return source;
  }

  DataRef under(long epoch) {
    return new DataRef(epoch, digest, kind, payload.size());
  }

  Payload payload() {
    return payload;
  }

  boolean isStoredAt(String key) {
    return storedAt.contains(key);
  }

  void markStoredAt(String key) {
    storedAt.add(key);
  }
}
