package dev.refcask.testing;

import dev.refcask.core.store.ObjectStore;
import dev.refcask.core.store.Payload;
import dev.refcask.core.store.StoreException;
import dev.refcask.core.store.WriteOutcome;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.time.Instant;
import java.time.InstantSource;
import java.util.Collection;
import java.util.List;
import java.util.Optional;
import java.util.TreeMap;
import java.util.UUID;
import java.util.stream.Stream;

/** A correct store in memory. Closing it loses nothing, so it can outlive a simulated relay. */
public final class MemoryObjectStore implements ObjectStore {

  public enum Etags {
    /** Equal bytes have equal ETags, as on plain S3. */
    OF_CONTENT,
    /** Each write has a new ETag, as under SSE-KMS. */
    OF_WRITE
  }

  private record Version(Stored stored, Instant modified) {}

  private final TreeMap<String, Version> objects = new TreeMap<>();
  private final Etags etags;
  private final InstantSource clock;
  private long writes;

  public MemoryObjectStore() {
    this(Etags.OF_CONTENT);
  }

  public MemoryObjectStore(Etags etags) {
    this(etags, InstantSource.system());
  }

  public MemoryObjectStore(Etags etags, InstantSource clock) {
    this.etags = etags;
    this.clock = clock;
  }

  @Override
  public synchronized Optional<Stored> get(String key) {
    return Optional.ofNullable(objects.get(key))
        .map(version -> new Stored(version.stored().bytes().clone(), version.stored().etag()));
  }

  @Override
  public Optional<InputStream> open(String key) {
    return get(key).map(stored -> new ByteArrayInputStream(stored.bytes()));
  }

  @Override
  public synchronized Optional<Entry> head(String key) {
    return Optional.ofNullable(objects.get(key))
        .map(v -> new Entry(key, v.stored().bytes().length, v.stored().etag(), v.modified()));
  }

  @Override
  public WriteOutcome create(String key, Payload payload) {
    try (InputStream in = payload.open()) {
      byte[] bytes = in.readAllBytes();
      synchronized (this) {
        return objects.containsKey(key) ? new WriteOutcome.PreconditionFailed() : write(key, bytes);
      }
    } catch (IOException e) {
      throw new StoreException(key, "cannot read the payload", e);
    }
  }

  @Override
  public synchronized WriteOutcome replace(String key, byte[] bytes, String etag) {
    return head(key).filter(entry -> entry.etag().equals(etag)).isPresent()
        ? write(key, bytes)
        : new WriteOutcome.PreconditionFailed();
  }

  @Override
  public synchronized void put(String key, byte[] bytes) {
    write(key, bytes);
  }

  @Override
  public synchronized void copy(String fromKey, String toKey) {
    put(
        toKey,
        get(fromKey).orElseThrow(() -> new StoreException(fromKey, "nothing to copy")).bytes());
  }

  @Override
  public synchronized Stream<Entry> list(String prefix, String after) {
    return objects.tailMap(prefix).keySet().stream()
        .takeWhile(key -> key.startsWith(prefix))
        .filter(key -> key.compareTo(after) > 0)
        .map(key -> head(key).orElseThrow())
        .toList()
        .stream();
  }

  @Override
  public List<String> folders(String prefix) {
    String parent = prefix.isEmpty() || prefix.endsWith("/") ? prefix : prefix + "/";
    return list(parent)
        .map(entry -> entry.key().substring(parent.length()))
        .filter(rest -> rest.contains("/"))
        .map(rest -> rest.substring(0, rest.indexOf('/')))
        .distinct()
        .sorted()
        .toList();
  }

  @Override
  public synchronized void delete(Collection<String> keys) {
    keys.forEach(objects::remove);
  }

  @Override
  public void close() {}

  private WriteOutcome write(String key, byte[] bytes) {
    String tag =
        etags == Etags.OF_CONTENT ? UUID.nameUUIDFromBytes(bytes).toString() : "w" + ++writes;
    var stored = new Stored(bytes.clone(), '"' + tag + '"');
    objects.put(key, new Version(stored, clock.instant()));
    return new WriteOutcome.Written(stored.etag());
  }
}
