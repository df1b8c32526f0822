package dev.refcask.operator.sidecar;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.refcask.operator.common.Installation;
import dev.refcask.operator.common.SecretValues;
import io.fabric8.kubernetes.api.model.Secret;
import io.fabric8.kubernetes.api.model.SecretBuilder;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.KubernetesClientException;
import io.fabric8.kubernetes.client.dsl.base.PatchContext;
import io.fabric8.kubernetes.client.dsl.base.PatchType;
import java.io.IOException;
import java.net.HttpURLConnection;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.time.Instant;
import java.util.Base64;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Supplier;
import javax.net.ssl.KeyManagerFactory;
import javax.net.ssl.KeyStoreBuilderParameters;
import javax.net.ssl.SSLContext;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Keeps one certificate in a Secret for all replicas, renews it, and has the API server trust it.
 */
final class WebhookKeys {
  private static final Logger LOG = LoggerFactory.getLogger(WebhookKeys.class);
  private static final long CHECK_EVERY_SECONDS = 30;

  private final KubernetesClient client;
  private final Installation installation;

  private WebhookKeys(KubernetesClient client, Installation installation) {
    this.client = client;
    this.installation = installation;
  }

  /** A context whose handshakes always use the present certificate. */
  @SuppressWarnings("FutureReturnValueIgnored") // The task logs its own failures.
  static SSLContext maintained(KubernetesClient client, Installation installation)
      throws GeneralSecurityException, IOException {
    var keys = new WebhookKeys(client, installation);
    var current = new AtomicReference<>(keys.refresh());
    Runnable refresh =
        () -> {
          try {
            current.set(keys.refresh());
          } catch (GeneralSecurityException | IOException | RuntimeException e) {
            LOG.warn("Cannot check the webhook's certificate", e);
          }
        };
    Executors.newSingleThreadScheduledExecutor(Thread.ofVirtual().factory())
        .scheduleWithFixedDelay(
            refresh, CHECK_EVERY_SECONDS, CHECK_EVERY_SECONDS, TimeUnit.SECONDS);
    return serving(() -> requireNonNull(current.get()));
  }

  static SSLContext serving(Supplier<KeyStore> current) throws GeneralSecurityException {
    var managers = KeyManagerFactory.getInstance("PKIX");
    managers.init(
        new KeyStoreBuilderParameters(
            new KeyStore.Builder() {
              @Override
              public KeyStore getKeyStore() {
                return current.get();
              }

              @Override
              public KeyStore.ProtectionParameter getProtectionParameter(String alias) {
                return new KeyStore.PasswordProtection(new char[0]);
              }
            }));
    SSLContext context = SSLContext.getInstance("TLS");
    context.init(managers.getKeyManagers(), null, null);
    return context;
  }

  /** The API server is told of a certificate before this replica serves it. */
  private KeyStore refresh() throws GeneralSecurityException, IOException {
    ServingCertificate certificate = shared();
    String bundle = Base64.getEncoder().encodeToString(certificate.trusted().getBytes(UTF_8));
    var configuration =
        client
            .admissionRegistration()
            .v1()
            .mutatingWebhookConfigurations()
            .withName(installation.name());
    if (!bundle.equals(
        configuration.require().getWebhooks().getFirst().getClientConfig().getCaBundle())) {
      configuration.patch(
          PatchContext.of(PatchType.JSON),
          "[{\"op\":\"add\",\"path\":\"/webhooks/0/clientConfig/caBundle\",\"value\":\"%s\"}]"
              .formatted(bundle));
    }
    return certificate.keyStore();
  }

  private ServingCertificate shared() throws GeneralSecurityException, IOException {
    String name = installation.name() + "-webhook";
    Secret stored = client.secrets().inNamespace(installation.namespace()).withName(name).get();
    Optional<ServingCertificate> present =
        Optional.ofNullable(stored)
            .map(
                secret ->
                    new ServingCertificate(
                        SecretValues.require(secret, "tls.crt"),
                        SecretValues.require(secret, "tls.key"),
                        SecretValues.require(secret, "ca.crt")));
    if (present.isPresent() && !present.get().isDue(Instant.now())) {
      return present.get();
    }
    var issued =
        ServingCertificate.issue(
            installation.name() + "." + installation.namespace() + ".svc", present, Instant.now());
    Secret secret =
        new SecretBuilder()
            .withNewMetadata()
            .withName(name)
            .withNamespace(installation.namespace())
            .withResourceVersion(stored == null ? null : stored.getMetadata().getResourceVersion())
            .endMetadata()
            .withType("kubernetes.io/tls")
            .withData(
                SecretValues.encode(
                    Map.of(
                        "tls.crt",
                        issued.certificate(),
                        "tls.key",
                        issued.key(),
                        "ca.crt",
                        issued.trusted())))
            .build();
    try {
      if (stored == null) {
        client.resource(secret).create();
      } else {
        client.resource(secret).update();
      }
      return issued;
    } catch (KubernetesClientException e) {
      if (e.getCode() != HttpURLConnection.HTTP_CONFLICT) {
        throw e;
      }
      return shared(); // Another replica was quicker.
    }
  }
}
