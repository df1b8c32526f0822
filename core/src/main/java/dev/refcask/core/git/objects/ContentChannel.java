package dev.refcask.core.git.objects;

import dev.refcask.core.git.cache.Content;
import java.io.IOException;
import java.nio.ByteBuffer;
import org.eclipse.jgit.internal.storage.dfs.ReadableChannel;

/** Local content as the channel that JGit reads blocks from. */
final class ContentChannel implements ReadableChannel {
  private final Content.Cursor cursor;
  private final long size;
  private long position;
  private boolean open = true;

  ContentChannel(Content.Cursor cursor, long size) {
    this.cursor = cursor;
    this.size = size;
  }

  @Override
  public int read(ByteBuffer into) throws IOException {
    if (position >= size) {
      return -1;
    }
    int before = into.position();
    cursor.read(position, into);
    position += into.position() - before;
    return into.position() - before;
  }

  @Override
  public long position() {
    return position;
  }

  @Override
  public void position(long newPosition) {
    position = newPosition;
  }

  @Override
  public long size() {
    return size;
  }

  @Override
  public int blockSize() {
    return 0;
  }

  @Override
  public void setReadAheadBytes(int bytes) {}

  @Override
  public boolean isOpen() {
    return open;
  }

  @Override
  public void close() throws IOException {
    open = false;
    cursor.close();
  }
}
