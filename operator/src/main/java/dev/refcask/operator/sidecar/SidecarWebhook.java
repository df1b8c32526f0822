package dev.refcask.operator.sidecar;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import com.sun.net.httpserver.HttpsConfigurator;
import com.sun.net.httpserver.HttpsServer;
import dev.refcask.crds.GitBackend;
import dev.refcask.operator.common.BlockedException;
import dev.refcask.operator.common.Finding;
import dev.refcask.operator.common.Installation;
import dev.refcask.operator.common.Tenancy;
import io.fabric8.kubernetes.api.model.Namespace;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.api.model.StatusBuilder;
import io.fabric8.kubernetes.api.model.admission.v1.AdmissionRequest;
import io.fabric8.kubernetes.api.model.admission.v1.AdmissionResponse;
import io.fabric8.kubernetes.api.model.admission.v1.AdmissionResponseBuilder;
import io.fabric8.kubernetes.api.model.admission.v1.AdmissionReview;
import io.fabric8.kubernetes.api.model.admission.v1.AdmissionReviewBuilder;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.utils.KubernetesSerialization;
import io.fabric8.zjsonpatch.JsonDiff;
import io.javaoperatorsdk.operator.processing.event.ResourceID;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.security.GeneralSecurityException;
import java.util.Base64;
import java.util.Optional;
import java.util.concurrent.Executors;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Answers the API server's admission reviews. Every replica of the operator does, leader or not.
 */
public final class SidecarWebhook {
  private static final Logger LOG = LoggerFactory.getLogger(SidecarWebhook.class);
  private static final int PORT = 8443;
  private static final int MAX_REVIEW_BYTES = 8 << 20;

  private final KubernetesClient client;
  private final Installation installation;
  private final KubernetesSerialization json;

  private SidecarWebhook(KubernetesClient client, Installation installation) {
    this.client = client;
    this.installation = installation;
    json = client.getKubernetesSerialization();
  }

  public static HttpServer start(KubernetesClient client, Installation installation)
      throws IOException, GeneralSecurityException {
    HttpsServer server = HttpsServer.create(new InetSocketAddress(PORT), 0);
    server.setHttpsConfigurator(
        new HttpsConfigurator(WebhookKeys.maintained(client, installation)));
    server.setExecutor(Executors.newVirtualThreadPerTaskExecutor());
    server.createContext("/inject", new SidecarWebhook(client, installation)::answer);
    server.start();
    return server;
  }

  private void answer(HttpExchange exchange) throws IOException {
    try (exchange) {
      String body = new String(exchange.getRequestBody().readNBytes(MAX_REVIEW_BYTES), UTF_8);
      AdmissionRequest request = json.unmarshal(body, AdmissionReview.class).getRequest();
      byte[] reply =
          json.asJson(new AdmissionReviewBuilder().withResponse(review(request)).build())
              .getBytes(UTF_8);
      exchange.getResponseHeaders().set("Content-Type", "application/json");
      exchange.sendResponseHeaders(200, reply.length);
      exchange.getResponseBody().write(reply);
    }
  }

  private AdmissionResponse review(AdmissionRequest request) {
    var response = new AdmissionResponseBuilder().withUid(request.getUid());
    try {
      Pod pod = json.convertValue(request.getObject(), Pod.class);
      Namespace namespace = client.namespaces().withName(request.getNamespace()).require();
      Pod injected =
          Sidecar.inject(
              pod,
              namespace,
              backend(Sidecar.backendOf(pod, request.getNamespace())),
              installation);
      JsonNode patch =
          JsonDiff.asJson(
              json.convertValue(pod, JsonNode.class), json.convertValue(injected, JsonNode.class));
      return response
          .withAllowed(true)
          .withPatchType("JSONPatch")
          .withPatch(Base64.getEncoder().encodeToString(patch.toString().getBytes(UTF_8)))
          .build();
    } catch (RuntimeException e) {
      if (!(e instanceof BlockedException)) {
        LOG.warn("Cannot review a pod in {}", request.getNamespace(), e);
      }
      return response
          .withAllowed(false)
          .withStatus(new StatusBuilder().withMessage(Finding.ofFailure(e).message()).build())
          .build();
    }
  }

  private GitBackend backend(ResourceID id) {
    Optional<GitBackend> found =
        id.getNamespace()
            .filter(installation.backendNamespaces()::contains)
            .filter(_ -> !id.getName().isEmpty())
            .map(
                namespace ->
                    client
                        .resources(GitBackend.class)
                        .inNamespace(namespace)
                        .withName(id.getName())
                        .get());
    return Tenancy.requireAdmitted(found, id, installation);
  }
}
