package dev.refcask.e2e.bench;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.Closeable;
import java.io.EOFException;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.StandardSocketOptions;
import java.net.URI;
import java.nio.ByteBuffer;
import java.nio.channels.SocketChannel;
import java.util.Locale;

/**
 * A keep-alive HTTP/1.1 connection that can pass over a body without copying it. The JDK's client
 * costs about as much as the servers do, and it shares their cores.
 */
final class HttpConnection implements Closeable {
  private final InetSocketAddress address;
  private final ByteBuffer buffer = ByteBuffer.allocateDirect(256 * 1024).limit(0);
  private final StringBuilder line = new StringBuilder();
  private SocketChannel channel;
  private boolean closing;
  private boolean moreChunks;
  private boolean inChunk;

  /** Of the chunk, or else of the body. */
  private long left;

  HttpConnection(URI server) {
    address = new InetSocketAddress(server.getHost(), server.getPort());
  }

  /** Reads up to the body of the answer, which must be a 20x. The head lacks only the length. */
  void send(String head, byte[] body) throws IOException {
    if (channel == null || closing) {
      close();
      channel = SocketChannel.open(address).setOption(StandardSocketOptions.TCP_NODELAY, true);
    }
    String end = body.length == 0 ? "\r\n" : "Content-Length: " + body.length + "\r\n\r\n";
    ByteBuffer[] request = {ByteBuffer.wrap((head + end).getBytes(UTF_8)), ByteBuffer.wrap(body)};
    while (request[0].hasRemaining() || request[1].hasRemaining()) {
      channel.write(request);
    }
    String status = readLine();
    readHeaders();
    if (!status.startsWith("HTTP/1.1 20")) {
      byte[] reason = new byte[available(500)];
      read(reason, 0, reason.length);
      throw new IOException(status + ": " + new String(reason, UTF_8).strip());
    }
  }

  void read(byte[] target, int offset, int length) throws IOException {
    for (int done = 0; done < length; ) {
      int count = take(length - done);
      buffer.get(target, offset + done, count);
      done += count;
    }
  }

  void skip(int length) throws IOException {
    for (int done = 0; done < length; ) {
      int count = take(length - done);
      buffer.position(buffer.position() + count);
      done += count;
    }
  }

  void skipRest() throws IOException {
    for (int count = available(Integer.MAX_VALUE);
        count > 0;
        count = available(Integer.MAX_VALUE)) {
      skip(count);
    }
  }

  void requireEnd() throws IOException {
    if (available(1) > 0) {
      throw new IOException("the body goes on after its last packet");
    }
  }

  @Override
  public void close() throws IOException {
    if (channel != null) {
      channel.close();
    }
  }

  private void readHeaders() throws IOException {
    closing = false;
    moreChunks = false;
    inChunk = false;
    left = 0;
    for (String header = readLine(); !header.isEmpty(); header = readLine()) {
      int colon = header.indexOf(':');
      String value = header.substring(colon + 1).strip();
      switch (header.substring(0, colon).toLowerCase(Locale.ROOT)) {
        case "content-length" -> left = Long.parseLong(value);
        case "transfer-encoding" -> moreChunks = true;
        case "connection" -> closing = value.equalsIgnoreCase("close");
        default -> {}
      }
    }
  }

  private int take(int most) throws IOException {
    int count = available(most);
    if (count == 0) {
      throw new EOFException("the body ends early");
    }
    left -= count;
    return count;
  }

  /** How many bytes of the body are next in the buffer: none only at its end. */
  private int available(int most) throws IOException {
    if (left == 0 && moreChunks) {
      if (inChunk) {
        readLine();
      }
      left = Long.parseLong(readLine(), 16);
      inChunk = true;
      if (left == 0) {
        moreChunks = false;
        readLine();
      }
    }
    if (left == 0) {
      return 0;
    }
    fill();
    return (int) Math.min(left, Math.min(most, buffer.remaining()));
  }

  private String readLine() throws IOException {
    line.setLength(0);
    while (true) {
      fill();
      byte next = buffer.get();
      if (next == '\n') {
        return line.toString();
      } else if (next != '\r') {
        line.append((char) next);
      }
    }
  }

  private void fill() throws IOException {
    if (!buffer.hasRemaining()) {
      int count = channel.read(buffer.clear());
      buffer.flip();
      if (count < 0) {
        throw new EOFException("the server closed the connection");
      }
    }
  }
}
