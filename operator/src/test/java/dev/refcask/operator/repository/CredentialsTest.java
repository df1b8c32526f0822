package dev.refcask.operator.repository;

import static org.assertj.core.api.Assertions.assertThat;

import dev.refcask.crds.GitRepository;
import dev.refcask.operator.Resources;
import io.fabric8.kubernetes.api.model.Secret;
import org.junit.jupiter.api.Test;

class CredentialsTest {
  @Test
  void aLabelLeavesTheSecretWithTheSpecAndAnotherToolsLabelStays() {
    Secret existing = secret("labels: {old: x}");
    existing.getMetadata().getLabels().put("backup", "daily");

    Secret updated = Credentials.updated(existing, secret("labels: {new: x}"));

    assertThat(updated.getMetadata().getLabels())
        .containsKeys("new", "backup")
        .doesNotContainKey("old");
    assertThat(Credentials.updated(updated, secret("labels: {new: x}"))).isEqualTo(updated);
  }

  private static Secret secret(String more) {
    GitRepository resource =
        Resources.repository("credentials: [{secretName: ci, role: reader, " + more + "}]");
    return Credentials.secret(
        resource, resource.getSpec().credentials().getFirst(), "http://git", "token");
  }
}
