package dev.refcask.operator.common;

import io.fabric8.kubernetes.api.model.Condition;
import io.fabric8.kubernetes.api.model.Event;
import io.fabric8.kubernetes.api.model.EventBuilder;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.api.model.ObjectMeta;
import io.fabric8.kubernetes.client.CustomResource;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.KubernetesClientException;
import io.fabric8.kubernetes.client.dsl.base.PatchContext;
import io.fabric8.kubernetes.client.dsl.base.PatchType;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Map;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Writes what the operator found where users look for it: statuses and Events. */
public final class Reporter {
  private static final Logger LOG = LoggerFactory.getLogger(Reporter.class);
  private final KubernetesClient client;

  public Reporter(KubernetesClient client) {
    this.client = client;
  }

  /** Replaces the status. The UID keeps it off a later resource of the same name. */
  public <S> void status(CustomResource<?, S> resource, S status) {
    var patch =
        List.of(
            Map.of("op", "test", "path", "/metadata/uid", "value", resource.getMetadata().getUid()),
            Map.of("op", "add", "path", "/status", "value", status));
    client
        .resource(resource)
        .subresource("status")
        .patch(PatchContext.of(PatchType.JSON), client.getKubernetesSerialization().asJson(patch));
  }

  /** Records a finding, unless the conditions from before already gave its reason. */
  public void event(HasMetadata resource, Finding finding, List<Condition> before) {
    if (finding.isAmong(before)) {
      return;
    }
    ObjectMeta about = resource.getMetadata();
    LOG.info(
        "{} {}/{}: {}: {}",
        resource.getKind(),
        about.getNamespace(),
        about.getName(),
        finding.reason().text(),
        finding.message());
    String now = Instant.now().truncatedTo(ChronoUnit.SECONDS).toString();
    Event event =
        new EventBuilder()
            .withNewMetadata()
            .withGenerateName(about.getName() + "-")
            .withNamespace(about.getNamespace())
            .endMetadata()
            .withNewInvolvedObject()
            .withApiVersion(resource.getApiVersion())
            .withKind(resource.getKind())
            .withNamespace(about.getNamespace())
            .withName(about.getName())
            .withUid(about.getUid())
            .endInvolvedObject()
            .withType(finding.reason().isBad() ? "Warning" : "Normal")
            .withReason(finding.reason().text())
            .withMessage(finding.message())
            .withNewSource(Names.OPERATOR, null)
            .withFirstTimestamp(now)
            .withLastTimestamp(now)
            .withCount(1)
            .build();
    try {
      client.resource(event).create();
    } catch (KubernetesClientException e) {
      // A namespace that is being deleted takes no Events; the log has the same line.
      LOG.debug("Event not recorded", e);
    }
  }
}
