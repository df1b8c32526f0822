package dev.refcask.operator.sidecar;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.sun.net.httpserver.HttpsConfigurator;
import com.sun.net.httpserver.HttpsServer;
import java.io.ByteArrayInputStream;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.security.KeyStore;
import java.security.cert.Certificate;
import java.security.cert.CertificateFactory;
import java.time.Duration;
import java.time.Instant;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicReference;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLHandshakeException;
import javax.net.ssl.SSLSocket;
import javax.net.ssl.TrustManagerFactory;
import org.junit.jupiter.api.Test;

class ServingCertificateTest {
  @Test
  void aCertificateIsRenewedLongBeforeItEnds() throws Exception {
    Instant issued = Instant.parse("2027-01-01T00:00:00Z");
    var certificate = ServingCertificate.issue("localhost", Optional.empty(), issued);

    assertThat(certificate.isDue(issued.plus(Duration.ofDays(274)))).isFalse();
    assertThat(certificate.isDue(issued.plus(Duration.ofDays(276)))).isTrue();
  }

  @Test
  void aRenewalIsServedWithoutARestartAndItsBundleTrustsBothCertificates() throws Exception {
    var first = ServingCertificate.issue("localhost", Optional.empty(), Instant.now());
    var second = ServingCertificate.issue("localhost", Optional.of(first), Instant.now());
    var served = new AtomicReference<>(first.keyStore());
    HttpsServer server =
        HttpsServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
    server.setHttpsConfigurator(new HttpsConfigurator(WebhookKeys.serving(served::get)));
    server.start();
    try {
      Certificate before = handshake(server, second.trusted());
      served.set(second.keyStore());

      assertThat(handshake(server, second.trusted())).isNotEqualTo(before);
      assertThatThrownBy(() -> handshake(server, first.trusted()))
          .isInstanceOf(SSLHandshakeException.class);
    } finally {
      server.stop(0);
    }
  }

  private static Certificate handshake(HttpsServer server, String bundle) throws Exception {
    KeyStore roots = KeyStore.getInstance("PKCS12");
    roots.load(null, null);
    for (Certificate root :
        CertificateFactory.getInstance("X.509")
            .generateCertificates(new ByteArrayInputStream(bundle.getBytes(UTF_8)))) {
      roots.setCertificateEntry("root-" + roots.size(), root);
    }
    var trust = TrustManagerFactory.getInstance("PKIX");
    trust.init(roots);
    SSLContext context = SSLContext.getInstance("TLS");
    context.init(null, trust.getTrustManagers(), null);
    try (var socket =
        (SSLSocket)
            context
                .getSocketFactory()
                .createSocket(InetAddress.getLoopbackAddress(), server.getAddress().getPort())) {
      socket.startHandshake();
      return socket.getSession().getPeerCertificates()[0];
    }
  }
}
