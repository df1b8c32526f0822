package dev.refcask.core.simulation;

import static org.eclipse.jgit.lib.Constants.OBJ_OFS_DELTA;
import static org.eclipse.jgit.lib.Constants.OBJ_REF_DELTA;

import dev.refcask.testing.RawObject;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.HexFormat;
import java.util.Set;
import java.util.zip.DataFormatException;
import java.util.zip.Inflater;
import org.eclipse.jgit.internal.storage.pack.BinaryDelta;

/** Reads a self-contained pack, sharing no code with the product's own pack handling. */
final class PackContents {
  @SuppressWarnings("ArrayRecordComponent") // The offset tells entries apart.
  private record Entry(int offset, int type, byte[] data, Object base) {}

  private PackContents() {}

  /** The ids of its objects, computed from their bytes. */
  static Set<String> of(ByteBuffer pack) {
    var byOffsetOrId = new HashMap<Object, RawObject>();
    var ids = new HashSet<String>();
    var pending = new ArrayList<Entry>();
    try (var inflater = new Inflater()) {
      for (int left = pack.position(8).getInt(); left > 0; left--) {
        pending.add(read(pack, inflater));
      }
    } catch (DataFormatException e) {
      throw new AssertionError("a pack is corrupt", e);
    }
    while (!pending.isEmpty()) {
      Entry entry =
          pending.stream()
              .filter(next -> next.base() == null || byOffsetOrId.containsKey(next.base()))
              .findFirst()
              .orElseThrow(() -> new AssertionError("a pack lacks the base of a delta"));
      pending.remove(entry);
      RawObject base = byOffsetOrId.get(entry.base());
      RawObject object =
          base == null
              ? new RawObject(entry.type(), entry.data())
              : new RawObject(base.type(), BinaryDelta.apply(base.data(), entry.data()));
      String id = object.id();
      ids.add(id);
      byOffsetOrId.put(id, object);
      byOffsetOrId.put(entry.offset(), object);
    }
    return ids;
  }

  private static Entry read(ByteBuffer pack, Inflater inflater) throws DataFormatException {
    int offset = pack.position();
    int next = pack.get();
    int type = next >> 4 & 7;
    int size = next & 15;
    for (int shift = 4; next < 0; shift += 7) {
      next = pack.get();
      size |= (next & 127) << shift;
    }
    Object base = null;
    if (type == OBJ_OFS_DELTA) {
      int distance = -1;
      do {
        next = pack.get();
        distance = ((distance + 1) << 7) | (next & 127);
      } while (next < 0);
      base = offset - distance;
    } else if (type == OBJ_REF_DELTA) {
      byte[] id = new byte[20];
      pack.get(id);
      base = HexFormat.of().formatHex(id);
    }
    byte[] data = new byte[size];
    inflater.reset();
    inflater.setInput(pack);
    if (inflater.inflate(data) != size || !inflater.finished()) {
      throw new DataFormatException("the entry at " + offset + " has another size");
    }
    return new Entry(offset, type, data, base);
  }
}
