package dev.refcask.relay.connection;

import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInboundHandlerAdapter;
import io.netty.handler.codec.http.HttpRequest;
import java.util.regex.Pattern;

/**
 * Rewrites doubled slashes and {@code /git/OWNER/NAME/.git} before routing. A redirect would lose a
 * POST's body, and in some clients the credentials.
 */
final class UrlSpellings extends ChannelInboundHandlerAdapter {
  private static final Pattern SLASHES = Pattern.compile("//+");
  private static final Pattern GIT_FOLDER = Pattern.compile("^(/git/[^/]+/[^/]+)/\\.git(?=/|$)");

  @Override
  public void channelRead(ChannelHandlerContext context, Object message) {
    if (message instanceof HttpRequest request) {
      request.setUri(canonical(request.uri()));
    }
    context.fireChannelRead(message);
  }

  static String canonical(String uri) {
    if (!uri.startsWith("/") || !(uri.contains("//") || uri.contains("/.git"))) {
      return uri;
    }
    int pathEnd = uri.contains("?") ? uri.indexOf('?') : uri.length();
    String path = SLASHES.matcher(uri.substring(0, pathEnd)).replaceAll("/");
    return GIT_FOLDER.matcher(path).replaceFirst("$1") + uri.substring(pathEnd);
  }
}
