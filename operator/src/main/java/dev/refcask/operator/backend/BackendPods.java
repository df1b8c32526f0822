package dev.refcask.operator.backend;

import dev.refcask.crds.GitBackend;
import dev.refcask.crds.RelaySpec;
import dev.refcask.operator.common.Installation;
import dev.refcask.operator.common.Names;
import dev.refcask.operator.common.RefcaskContainer;
import dev.refcask.operator.common.StoreAccess;
import io.fabric8.kubernetes.api.model.ContainerBuilder;
import io.fabric8.kubernetes.api.model.EnvVar;
import io.fabric8.kubernetes.api.model.LocalObjectReference;
import io.fabric8.kubernetes.api.model.PodTemplateSpecBuilder;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Collectors;

/** The pod around a probe or a relay. They share one, so that the probe sees what relays will. */
final class BackendPods {
  private BackendPods() {}

  static PodTemplateSpecBuilder template(
      Installation installation,
      GitBackend backend,
      StoreAccess store,
      String component,
      Function<RefcaskContainer, ContainerBuilder> main) {
    RelaySpec relay = backend.getSpec().relay();
    var container = new RefcaskContainer(installation, store);
    ContainerBuilder built = main.apply(container);
    Set<String> overridden = relay.env().stream().map(EnvVar::getName).collect(Collectors.toSet());
    built
        .removeMatchingFromEnv(variable -> overridden.contains(variable.getName()))
        .addAllToEnv(relay.env());
    if (relay.resources() != null) {
      built.withResources(relay.resources());
    }
    return new PodTemplateSpecBuilder()
        .withNewMetadata()
        .addToLabels(relay.podLabels())
        .addToLabels(Names.labels(backend, component))
        .addToAnnotations(relay.podAnnotations())
        .addToAnnotations(container.annotations())
        .endMetadata()
        .withNewSpec()
        .withServiceAccountName(store.s3().serviceAccountName())
        .withAutomountServiceAccountToken(false)
        .withEnableServiceLinks(false)
        .withImagePullSecrets(
            installation.pullSecrets().stream().map(LocalObjectReference::new).toList())
        .withNodeSelector(relay.nodeSelector())
        .withTolerations(relay.tolerations())
        .withContainers(built.build())
        .withVolumes(
            container.volumes(
                RefcaskContainer.bytes(relay.cacheSize())
                    + RefcaskContainer.bytes(relay.scratchSize())))
        .endSpec();
  }
}
