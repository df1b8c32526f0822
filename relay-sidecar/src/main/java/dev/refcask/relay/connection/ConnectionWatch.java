package dev.refcask.relay.connection;

import io.netty.channel.ChannelDuplexHandler;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelOutboundBuffer;
import io.netty.channel.ChannelPromise;
import io.netty.channel.nio.AbstractNioChannel;
import io.netty.handler.codec.http.HttpHeaderNames;
import io.netty.handler.codec.http.HttpMethod;
import io.netty.handler.codec.http.HttpRequest;
import io.netty.handler.codec.http.HttpResponse;
import io.netty.handler.codec.http.HttpStatusClass;
import io.netty.handler.codec.http.HttpUtil;
import io.netty.handler.codec.http.LastHttpContent;
import java.time.Duration;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * Knows whose turn it is on one connection. It cuts a client that has the turn and moves no byte
 * for the idle timeout, and never one that is slow, or is waiting for us.
 */
@SuppressWarnings("FutureReturnValueIgnored") // Netty reports failures through the pipeline.
final class ConnectionWatch extends ChannelDuplexHandler {
  private static final int CHECKS_PER_TIMEOUT = 4;

  /** How long a draining relay waits for the next request of a git command. */
  private static final Duration NEXT_REQUEST = Duration.ofSeconds(1);

  /** The same, where git is building the pack of a push that it has announced. */
  private static final Duration ANNOUNCED_PUSH = Duration.ofSeconds(30);

  private record Position(long events, long writes, long unsentBytes, long sentOfCurrent) {}

  private final Duration idleTimeout;
  private @Nullable Future<?> timer;
  private @Nullable Position lastPosition;
  private int stalledChecks;

  private long requestsBegun;
  private long requestsReceived;
  private long responsesWritten;
  private long messagesRead;
  private long messagesWritten;
  private boolean wantsInput = true;
  private boolean pushAnnounced;
  private boolean lastRequests;
  private long lastResponseNanos = System.nanoTime();

  ConnectionWatch(Duration idleTimeout) {
    this.idleTimeout = idleTimeout;
  }

  @Override
  public void handlerAdded(ChannelHandlerContext context) {
    long period = idleTimeout.toNanos() / CHECKS_PER_TIMEOUT;
    timer =
        context
            .executor()
            .scheduleWithFixedDelay(
                () -> closeIfIdle(context), period, period, TimeUnit.NANOSECONDS);
  }

  @Override
  public void handlerRemoved(ChannelHandlerContext context) {
    if (timer != null) {
      timer.cancel(false);
    }
  }

  @Override
  public void read(ChannelHandlerContext context) {
    wantsInput = true;
    context.read();
  }

  @Override
  public void channelRead(ChannelHandlerContext context, Object message) {
    messagesRead++;
    if (message instanceof HttpRequest request) {
      requestsBegun++;
      pushAnnounced = announcesPush(request);
      if (lastRequests && !pushAnnounced) {
        HttpUtil.setKeepAlive(request, false);
      }
    }
    if (message instanceof LastHttpContent) {
      requestsReceived++;
    }
    context.fireChannelRead(message);
  }

  @Override
  public void channelReadComplete(ChannelHandlerContext context) {
    wantsInput = false;
    context.fireChannelReadComplete();
  }

  @Override
  public void write(ChannelHandlerContext context, Object message, ChannelPromise promise) {
    messagesWritten++;
    if (message instanceof LastHttpContent && !isInterim(message)) {
      responsesWritten++;
      lastResponseNanos = System.nanoTime();
    }
    context.write(message, promise);
  }

  @Override
  public void userEventTriggered(ChannelHandlerContext context, Object event) {
    if (event instanceof Connections.Draining draining) {
      lastRequests = draining.lastRequests();
      if (isAtRest(context)) {
        context.close();
      }
    } else {
      context.fireUserEventTriggered(event);
    }
  }

  private boolean isAtRest(ChannelHandlerContext context) {
    Duration patience = pushAnnounced ? ANNOUNCED_PUSH : NEXT_REQUEST;
    return responsesWritten == requestsBegun
        && position(context).unsentBytes() == 0
        && System.nanoTime() - lastResponseNanos > patience.toNanos();
  }

  private void closeIfIdle(ChannelHandlerContext context) {
    // The kernel calls a socket writable only once much of its buffer is free, which takes a slow
    // reader minutes. Trying to write shows any progress at all.
    if (context.channel().unsafe() instanceof AbstractNioChannel.NioUnsafe socket) {
      socket.forceFlush();
    }
    Position position = position(context);
    boolean owesResponse = requestsReceived > responsesWritten;
    boolean clientsTurn = position.unsentBytes() > 0 || (wantsInput && !owesResponse);
    stalledChecks = clientsTurn && position.equals(lastPosition) ? stalledChecks + 1 : 0;
    lastPosition = position;
    if (stalledChecks >= CHECKS_PER_TIMEOUT) {
      context.close();
    }
  }

  private Position position(ChannelHandlerContext context) {
    long events = messagesRead + responsesWritten;
    ChannelOutboundBuffer unsent = context.channel().unsafe().outboundBuffer();
    // Our own keep-alive packets, which the kernel takes at once, say nothing about the client.
    return unsent == null || unsent.isEmpty()
        ? new Position(events, 0, 0, 0)
        : new Position(
            events, messagesWritten, unsent.totalPendingWriteBytes(), unsent.currentProgress());
  }

  /** The advertisement, or the four-byte probe that git sends before a large pack. */
  private static boolean announcesPush(HttpRequest request) {
    return request.uri().endsWith("git-receive-pack")
        && (request.method().equals(HttpMethod.GET)
            || request.headers().contains(HttpHeaderNames.CONTENT_LENGTH, "4", false));
  }

  private static boolean isInterim(Object message) {
    return message instanceof HttpResponse response
        && response.status().codeClass() == HttpStatusClass.INFORMATIONAL;
  }
}
