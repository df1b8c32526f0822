package dev.refcask.core.store;

import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;

/** Bytes of a known length that can be read many times, in parts and side by side. */
public interface Payload {

  long size();

  /** Streams exactly {@code length} bytes from {@code offset}. */
  InputStream open(long offset, long length) throws IOException;

  default InputStream open() throws IOException {
    return open(0, size());
  }

  static Payload of(byte[] bytes) {
    return new Payload() {
      @Override
      public long size() {
        return bytes.length;
      }

      @Override
      public InputStream open(long offset, long length) {
        return new ByteArrayInputStream(bytes, Math.toIntExact(offset), Math.toIntExact(length));
      }
    };
  }
}
