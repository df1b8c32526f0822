package dev.refcask.relay.connection;

import dev.refcask.relay.RelayConfig;
import io.netty.buffer.ByteBufAllocator;
import io.netty.handler.ssl.SslContext;
import io.netty.handler.ssl.SslContextBuilder;
import io.netty.handler.ssl.SslHandler;
import io.netty.handler.ssl.SslProvider;
import java.util.List;
import javax.net.ssl.SSLException;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The certificate that new connections get, renewed when its files change. Micronaut's own TLS is
 * not used, because it serves plain text when it cannot load a certificate.
 */
final class ServerCertificate {
  private static final Logger LOG = LoggerFactory.getLogger(ServerCertificate.class);

  private final RelayConfig.Tls files;
  private List<Long> loadedVersion;
  private SslContext context;

  ServerCertificate(RelayConfig.Tls files) {
    this.files = files;
    loadedVersion = version(files);
    context = load(files);
  }

  synchronized SslHandler newHandler(ByteBufAllocator allocator) {
    List<Long> version = version(files);
    if (!version.equals(loadedVersion)) {
      loadedVersion = version;
      try {
        context = load(files);
      } catch (IllegalArgumentException e) {
        LOG.warn("keeping the earlier certificate: {}", e.getMessage());
      }
    }
    return context.newHandler(allocator);
  }

  private static List<Long> version(RelayConfig.Tls files) {
    return List.of(
        files.certificateChain().toFile().lastModified(),
        files.privateKey().toFile().lastModified());
  }

  private static SslContext load(RelayConfig.Tls files) {
    try {
      return SslContextBuilder.forServer(
              files.certificateChain().toFile(), files.privateKey().toFile())
          .sslProvider(SslProvider.JDK)
          .build();
    } catch (SSLException | IllegalArgumentException e) {
      throw new IllegalArgumentException("cannot set up TLS: " + e.getMessage(), e);
    }
  }
}
