package dev.refcask.core.git.pack;

import dev.refcask.core.git.cache.Content;
import java.util.List;
import java.util.Map;
import org.eclipse.jgit.lib.ObjectId;

/** A pack after the first pass: stored locally, well framed, and not yet checked or hashed. */
public final class ScannedPack implements AutoCloseable {
  final Content content;
  final List<Entry> entries;

  /** A delta on each base that is named by id, with the bases in pack order. */
  final Map<ObjectId, Entry> deltasByBaseId;

  final ObjectId checksum;
  private final long inflatedBytes;

  ScannedPack(
      Content content,
      List<Entry> entries,
      Map<ObjectId, Entry> deltasByBaseId,
      ObjectId checksum,
      long inflatedBytes) {
    this.content = content;
    this.entries = entries;
    this.deltasByBaseId = deltasByBaseId;
    this.checksum = checksum;
    this.inflatedBytes = inflatedBytes;
  }

  public boolean isEmpty() {
    return entries.isEmpty();
  }

  /** Whether the second pass is long enough to be worth other threads. */
  public boolean isHeavy() {
    return inflatedBytes > 2 << 20 || entries.size() > 2000;
  }

  @Override
  public void close() {
    content.close();
  }
}
