package dev.refcask.relay.events.socket;

import static java.util.Objects.requireNonNull;

import io.micronaut.context.event.BeanCreatedEvent;
import io.micronaut.context.event.BeanCreatedEventListener;
import io.micronaut.http.server.netty.NettyServerCustomizer;
import io.micronaut.http.server.netty.websocket.NettyServerWebSocketUpgradeHandler;
import io.netty.channel.Channel;
import io.netty.channel.ChannelHandlerContext;
import io.netty.handler.codec.http.websocketx.PingWebSocketFrame;
import io.netty.handler.codec.http.websocketx.WebSocketFrameAggregator;
import io.netty.handler.codec.http.websocketx.WebSocketFrameDecoder;
import jakarta.inject.Singleton;
import org.jspecify.annotations.Nullable;

/**
 * Bounds the memory that a client can take. Micronaut limits one frame, but neither how many
 * fragments make a message, nor what a compressed one inflates to, nor the pongs that it queues.
 */
@Singleton
final class FrameLimits implements BeanCreatedEventListener<NettyServerCustomizer.Registry> {
  static final int MAX_MESSAGE_BYTES = 64 * 1024;

  /** For a channel that has just been upgraded. */
  static void applyTo(Channel channel) {
    String decoder = channel.pipeline().context(WebSocketFrameDecoder.class).name();
    channel.pipeline().addAfter(decoder, "frame-limits", new WholeMessages());
  }

  @Override
  public NettyServerCustomizer.Registry onCreated(
      BeanCreatedEvent<NettyServerCustomizer.Registry> event) {
    event.getBean().register(new NoCompression(null));
    return event.getBean();
  }

  private record NoCompression(@Nullable Channel channel) implements NettyServerCustomizer {
    @Override
    public NettyServerCustomizer specializeForChannel(Channel opened, ChannelRole role) {
      return new NoCompression(opened);
    }

    @Override
    public void onStreamPipelineBuilt() {
      requireNonNull(channel)
          .pipeline()
          .remove(NettyServerWebSocketUpgradeHandler.COMPRESSION_HANDLER);
    }
  }

  private static final class WholeMessages extends WebSocketFrameAggregator {
    WholeMessages() {
      super(MAX_MESSAGE_BYTES);
    }

    @Override
    public void channelRead(ChannelHandlerContext context, Object message) throws Exception {
      if (message instanceof PingWebSocketFrame ping && !context.channel().isWritable()) {
        ping.release();
      } else {
        super.channelRead(context, message);
      }
    }
  }
}
