package dev.refcask.operator.backend;

import static org.assertj.core.api.Assertions.assertThat;

import dev.refcask.crds.GitBackend;
import dev.refcask.operator.Resources;
import io.fabric8.kubernetes.api.model.Container;
import io.fabric8.kubernetes.api.model.PodSpec;
import io.fabric8.kubernetes.api.model.Quantity;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class RelaysTest {
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
      {} | http://main-relay.refcask.svc
      {ingress: {host: git.test}} | http://git.test
      {ingress: {host: git.test, tlsSecretName: tls}} | https://git.test
      {ingress: {host: git.test}, publicUrl: "https://edge.test/"} | https://edge.test
      """)
  void theUrlIsTheOutermostAddressGiven(String relay, String url) {
    assertThat(relays("relay: " + relay).url()).isEqualTo(url);
  }

  @Test
  void relaysUseTheKeysAndTheEtagFormThatWereAdmitted() {
    Container relay = pod("").getContainers().getFirst();

    assertThat(relay.getArgs()).contains("--admitted=unquoted", "--store=s3://git");
    assertThat(relay.getEnv())
        .filteredOn(variable -> variable.getValueFrom() != null)
        .extracting(variable -> variable.getValueFrom().getSecretKeyRef().getName())
        .containsOnly("main-keys-f00");
  }

  @Test
  void aFullCacheLeavesRoomForPushesInProgress() {
    PodSpec pod = pod("relay: {cacheSize: 1Gi, scratchSize: 2Gi}");

    assertThat(pod.getContainers().getFirst().getArgs()).contains("--cache-size=" + (1L << 30));
    assertThat(pod.getVolumes().getFirst().getEmptyDir().getSizeLimit())
        .isEqualTo(new Quantity("3Gi"));
  }

  private static PodSpec pod(String spec) {
    return relays(spec).deployment().getSpec().getTemplate().getSpec();
  }

  private static Relays relays(String spec) {
    GitBackend backend = Resources.admittedBackend(spec);
    return new Relays(Resources.INSTALLATION, backend, backend.getStatus().admitted());
  }
}
