package dev.refcask.core.git.pack;

import static org.eclipse.jgit.lib.Constants.OBJ_OFS_DELTA;
import static org.eclipse.jgit.lib.Constants.OBJ_REF_DELTA;

import org.eclipse.jgit.lib.ObjectId;
import org.eclipse.jgit.transport.PackedObjectInfo;
import org.jspecify.annotations.Nullable;

/** One object of a pack that is being indexed. */
final class Entry {
  final long offset;
  final long dataOffset;
  final int type;
  final long size;
  int crc;

  /** The id of a large blob, which the first pass computes. */
  @Nullable ObjectId streamedId;

  /** The deltas on one base form a list, which costs no allocation of its own. */
  @Nullable Entry firstDelta;

  @Nullable Entry nextDelta;

  /** Null until the object is hashed. */
  @Nullable PackedObjectInfo info;

  Entry(long offset, long dataOffset, EntryHeader header) {
    this.offset = offset;
    this.dataOffset = dataOffset;
    type = header.type();
    size = header.size();
  }

  boolean isDelta() {
    return type == OBJ_OFS_DELTA || type == OBJ_REF_DELTA;
  }

  void identify(ObjectId id, int objectType) {
    info = PackAssembler.info(id, offset, crc);
    info.setType(objectType);
  }
}
