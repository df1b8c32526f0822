package dev.refcask.operator.sidecar;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.refcask.operator.common.Names;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.StringReader;
import java.math.BigInteger;
import java.security.GeneralSecurityException;
import java.security.KeyFactory;
import java.security.KeyPair;
import java.security.KeyPairGenerator;
import java.security.KeyStore;
import java.security.PrivateKey;
import java.security.SecureRandom;
import java.security.cert.Certificate;
import java.security.cert.CertificateFactory;
import java.security.cert.X509Certificate;
import java.security.spec.PKCS8EncodedKeySpec;
import java.time.Duration;
import java.time.Instant;
import java.util.Base64;
import java.util.Date;
import java.util.Optional;
import org.bouncycastle.asn1.x500.X500Name;
import org.bouncycastle.asn1.x509.Extension;
import org.bouncycastle.asn1.x509.GeneralName;
import org.bouncycastle.asn1.x509.GeneralNames;
import org.bouncycastle.cert.jcajce.JcaX509v3CertificateBuilder;
import org.bouncycastle.operator.OperatorCreationException;
import org.bouncycastle.operator.jcajce.JcaContentSignerBuilder;
import org.bouncycastle.util.io.pem.PemReader;

/**
 * The webhook's self-signed certificate, in PEM.
 *
 * @param trusted this certificate and the one before it, which other replicas may still serve
 */
record ServingCertificate(String certificate, String key, String trusted) {
  static final Duration LIFETIME = Duration.ofDays(365);
  static final Duration RENEW_BEFORE_END = Duration.ofDays(90);
  private static final Duration CLOCK_SKEW = Duration.ofHours(1);

  static ServingCertificate issue(String host, Optional<ServingCertificate> previous, Instant now)
      throws GeneralSecurityException, IOException {
    var generator = KeyPairGenerator.getInstance("EC");
    generator.initialize(256);
    KeyPair pair = generator.generateKeyPair();
    var subject = new X500Name("CN=" + Names.OPERATOR);
    try {
      byte[] encoded =
          new JcaX509v3CertificateBuilder(
                  subject,
                  new BigInteger(120, new SecureRandom()),
                  Date.from(now.minus(CLOCK_SKEW)),
                  Date.from(now.plus(LIFETIME)),
                  subject,
                  pair.getPublic())
              .addExtension(
                  Extension.subjectAlternativeName,
                  false,
                  new GeneralNames(new GeneralName(GeneralName.dNSName, host)))
              .build(new JcaContentSignerBuilder("SHA256withECDSA").build(pair.getPrivate()))
              .getEncoded();
      String certificate = pem("CERTIFICATE", encoded);
      return new ServingCertificate(
          certificate,
          pem("PRIVATE KEY", pair.getPrivate().getEncoded()),
          certificate + previous.map(old -> "\n" + old.certificate()).orElse(""));
    } catch (OperatorCreationException e) {
      throw new GeneralSecurityException(e);
    }
  }

  boolean isDue(Instant now) throws GeneralSecurityException {
    return now.plus(RENEW_BEFORE_END).isAfter(parsed().getNotAfter().toInstant());
  }

  KeyStore keyStore() throws GeneralSecurityException, IOException {
    try (var reader = new PemReader(new StringReader(key))) {
      PrivateKey secret =
          KeyFactory.getInstance("EC")
              .generatePrivate(new PKCS8EncodedKeySpec(reader.readPemObject().getContent()));
      KeyStore store = KeyStore.getInstance("PKCS12");
      store.load(null, null);
      // The key manager caches by alias, so each certificate needs its own.
      store.setKeyEntry(
          parsed().getSerialNumber().toString(), secret, new char[0], new Certificate[] {parsed()});
      return store;
    }
  }

  private X509Certificate parsed() throws GeneralSecurityException {
    return (X509Certificate)
        CertificateFactory.getInstance("X.509")
            .generateCertificate(new ByteArrayInputStream(certificate.getBytes(UTF_8)));
  }

  private static String pem(String type, byte[] der) {
    return "-----BEGIN %s-----\n%s\n-----END %s-----"
        .formatted(type, Base64.getMimeEncoder(64, new byte[] {'\n'}).encodeToString(der), type);
  }

  @Override
  public String toString() {
    return certificate;
  }
}
