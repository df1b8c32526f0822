package dev.refcask.testing;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static org.eclipse.jgit.lib.Constants.OBJ_REF_DELTA;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.security.MessageDigest;
import java.util.HexFormat;
import java.util.zip.DeflaterOutputStream;
import org.eclipse.jgit.internal.storage.pack.DeltaIndex;
import org.eclipse.jgit.lib.Constants;

/** Builds the bytes of a pack, sharing no code with the product's own pack handling. */
public final class RawPack {
  private final ByteArrayOutputStream entries = new ByteArrayOutputStream();
  private int count;

  public static RawPack of(RawObject... objects) {
    return new RawPack().with(objects);
  }

  public RawPack with(RawObject... objects) {
    for (RawObject object : objects) {
      add(object.type(), new byte[0], object.data());
    }
    return this;
  }

  public RawPack with(RawCommit commit) {
    return with(commit.commit(), commit.tree(), commit.blob());
  }

  /** Adds {@code result} as a delta on a base that is named by id, and may be left out. */
  public RawPack withDelta(RawObject base, RawObject result) {
    var delta = new ByteArrayOutputStream();
    try {
      new DeltaIndex(base.data()).encode(delta, result.data());
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return withInstructions(base, delta.toByteArray());
  }

  public RawPack withInstructions(RawObject base, byte[] delta) {
    add(OBJ_REF_DELTA, HexFormat.of().parseHex(base.id()), delta);
    return this;
  }

  public byte[] bytes() {
    ByteBuffer pack =
        ByteBuffer.allocate(entries.size() + 32)
            .put("PACK".getBytes(US_ASCII))
            .putInt(2)
            .putInt(count)
            .put(entries.toByteArray());
    MessageDigest hasher = Constants.newMessageDigest();
    hasher.update(pack.array(), 0, pack.position());
    return pack.put(hasher.digest()).array();
  }

  private void add(int type, byte[] baseId, byte[] data) {
    int next = type << 4 | (data.length & 15);
    for (int rest = data.length >>> 4; rest != 0; rest >>>= 7) {
      entries.write(next | 0x80);
      next = rest & 0x7f;
    }
    entries.write(next);
    entries.writeBytes(baseId);
    try (var compressed = new DeflaterOutputStream(entries)) {
      compressed.write(data);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    count++;
  }
}
