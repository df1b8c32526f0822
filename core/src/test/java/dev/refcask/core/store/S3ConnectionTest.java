package dev.refcask.core.store;

import static dev.refcask.core.store.ObjectStoreContract.bytes;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.refcask.testing.Command;
import dev.refcask.testing.Http.Request;
import dev.refcask.testing.Http.Response;
import dev.refcask.testing.S3Server;
import dev.refcask.testing.StoreProxy;
import dev.refcask.testing.Tools;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.KeyStore;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import javax.net.ssl.KeyManagerFactory;
import javax.net.ssl.SSLContext;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** How the store is trusted, and how it comes to trust us. */
class S3ConnectionTest {
  private static final String PASSWORD = "test-password";
  private static final String ROLE_CREDENTIALS =
      """
      <AssumeRoleWithWebIdentityResponse><AssumeRoleWithWebIdentityResult><Credentials>
        <AccessKeyId>role-key</AccessKeyId><SecretAccessKey>role-secret</SecretAccessKey>
        <SessionToken>role-session</SessionToken><Expiration>2999-01-01T00:00:00Z</Expiration>
      </Credentials></AssumeRoleWithWebIdentityResult></AssumeRoleWithWebIdentityResponse>
      """;

  private final S3Server server = S3Server.shared();
  @TempDir Path temp;

  @Test
  void aPrivateCaIsTrustedOnlyWhenItIsGiven() throws Exception {
    keytool("-genkeypair", "-keyalg", "EC", "-dname", "CN=store", "-ext", "san=ip:127.0.0.1");
    Path ca = Files.writeString(temp.resolve("ca.pem"), keytool("-exportcert", "-rfc"));
    var keys = KeyManagerFactory.getInstance(KeyManagerFactory.getDefaultAlgorithm());
    char[] password = PASSWORD.toCharArray();
    keys.init(KeyStore.getInstance(temp.resolve("keys.p12").toFile(), password), password);
    var tls = SSLContext.getInstance("TLS");
    tls.init(keys.getKeyManagers(), null, null);

    try (var proxy = new StoreProxy(server.endpoint(), tls.getServerSocketFactory())) {
      var location =
          server.newLocation().withEndpoint("https://" + proxy.endpoint().getAuthority());
      try (ObjectStore trusting = location.withCaFile(ca).open();
          ObjectStore wary = location.open()) {
        trusting.put("key", bytes("body"));

        assertThat(trusting.get("key").orElseThrow().bytes()).isEqualTo(bytes("body"));
        assertThatThrownBy(() -> wary.get("key"))
            .isInstanceOfSatisfying(
                StoreException.class,
                e -> assertThat(e.kind()).isEqualTo(StoreException.Kind.MISCONFIGURED));
      }
    }
  }

  @Test
  void aCaFileWithoutACertificateIsRefusedAtOnce() throws IOException {
    Path empty = Files.createFile(temp.resolve("empty.pem"));

    assertThatThrownBy(() -> server.newLocation().withCaFile(empty).open())
        .hasMessageContaining("empty.pem")
        .hasMessageContaining("no certificate");
  }

  @Test
  void aServiceAccountTokenIsExchangedForTheKeysThatSignRequests() throws IOException {
    List<Request> seen = new CopyOnWriteArrayList<>();
    try (var sts = new StoreProxy(server);
        var s3 = new StoreProxy(server)) {
      sts.always(seen::add, (_, _) -> Response.of(200, ROLE_CREDENTIALS));
      s3.always(
          seen::add, (request, store) -> store.send(request.with("x-amz-security-token", null)));
      Path token = Files.writeString(temp.resolve("token"), "service-account-jwt");

      write(
              s3,
              Map.of(
                  "AWS_ROLE_ARN", "arn:aws:iam::123456789012:role/refcask",
                  "AWS_WEB_IDENTITY_TOKEN_FILE", token.toString(),
                  "AWS_ENDPOINT_URL_STS", sts.endpoint().toString()))
          .orFail();
    }

    assertThat(new String(seen.getFirst().body(), UTF_8))
        .contains("Action=AssumeRoleWithWebIdentity", "WebIdentityToken=service-account-jwt");
    assertThat(seen.getLast().headers().get("Authorization")).contains("Credential=role-key/");
    assertThat(seen.getLast().headers().get("X-Amz-Security-Token")).isEqualTo("role-session");
  }

  @Test
  void withoutCredentialsAWriteFailsAndSaysWhatToSet() {
    try (var s3 = new StoreProxy(server)) {
      assertThat(write(s3, Map.of()).stderr())
          .contains("no AWS credentials: set AWS_ACCESS_KEY_ID");
      assertThat(s3.count()).isZero();
    }
  }

  /** In a process of its own, so that the credential chain sees these variables and no others. */
  private Command.Result write(StoreProxy s3, Map<String, String> variables) {
    String prefix = server.newLocation().prefix();
    ProcessBuilder child = Tools.java(Writer.class, s3.endpoint().toString(), prefix);
    child.environment().clear();
    child.environment().putAll(variables);
    child.environment().put("HOME", temp.toString());
    child.environment().put("AWS_REGION", S3Server.REGION);
    child.environment().put("AWS_EC2_METADATA_DISABLED", "true");
    return Command.run(child);
  }

  private String keytool(String... arguments) {
    var command = new ArrayList<>(List.of(System.getProperty("java.home") + "/bin/keytool"));
    command.addAll(List.of(arguments));
    command.addAll(List.of("-keystore", "keys.p12", "-storepass", PASSWORD));
    return Command.run(new ProcessBuilder(command).directory(temp.toFile())).text();
  }

  static final class Writer {
    private Writer() {}

    public static void main(String[] arguments) {
      var location = StoreLocation.S3.of(S3Server.BUCKET, arguments[1]).withEndpoint(arguments[0]);
      try (ObjectStore store = location.open()) {
        assertThat(store.create("key", Payload.of(new byte[1])))
            .isInstanceOf(WriteOutcome.Written.class);
      }
    }
  }
}
