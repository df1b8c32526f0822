package dev.refcask.crds;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonPropertyDescription;
import io.fabric8.generator.annotation.Default;
import io.fabric8.generator.annotation.Min;
import io.fabric8.generator.annotation.Pattern;
import io.fabric8.generator.annotation.Required;
import io.fabric8.kubernetes.api.model.EnvVar;
import io.fabric8.kubernetes.api.model.ResourceRequirements;
import io.fabric8.kubernetes.api.model.Toleration;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The relays of a {@link GitBackend}. A change here rolls them and needs no new probe. */
@JsonInclude(JsonInclude.Include.NON_EMPTY)
public record RelaySpec(
    @Default("2")
        @Min(0)
        @JsonPropertyDescription("How many relays to run. With 0, only sidecars serve git.")
        Integer replicas,
    @Default("10Gi")
        @Pattern(Formats.SIZE)
        @JsonPropertyDescription("The most that each relay keeps of packs on its node's disk.")
        String cacheSize,
    @Default("10Gi")
        @Pattern(Formats.SIZE)
        @JsonPropertyDescription(
            "Disk for pushes and compactions in progress. A relay that uses more than this and cacheSize together is evicted.")
        String scratchSize,
    @JsonPropertyDescription("An Ingress to create for the relays.") @Nullable IngressSpec ingress,
    @Pattern(Formats.BASE_URL)
        @JsonPropertyDescription(
            "The address that clients use. By default that of the Ingress, or else of the Service.")
        @Nullable String publicUrl,
    @JsonPropertyDescription(
            "Compute resources of each relay. By default 100m of CPU and 512Mi are requested, with a limit of 1Gi.")
        @Nullable ResourceRequirements resources,
    @JsonPropertyDescription(
            "More environment variables for relays and probes, such as REFCASK_* settings.")
        List<EnvVar> env,
    @JsonPropertyDescription("More labels for the pods of relays and probes.")
        Map<String, String> podLabels,
    @JsonPropertyDescription("More annotations for the pods of relays and probes.")
        Map<String, String> podAnnotations,
    @JsonPropertyDescription("The nodes that relays and probes may run on.")
        Map<String, String> nodeSelector,
    @JsonPropertyDescription("The taints that relays and probes tolerate.")
        List<Toleration> tolerations) {

  public RelaySpec {
    env = Absent.asEmpty(env);
    podLabels = Absent.asEmpty(podLabels);
    podAnnotations = Absent.asEmpty(podAnnotations);
    nodeSelector = Absent.asEmpty(nodeSelector);
    tolerations = Absent.asEmpty(tolerations);
  }

  public record IngressSpec(
      @Required
          @Pattern(Formats.SUBDOMAIN)
          @JsonPropertyDescription("The host name that clients use.")
          String host,
      @JsonPropertyDescription("The IngressClass. By default, the cluster's default.")
          @Nullable String className,
      @JsonPropertyDescription(
              "A Secret with the host's certificate. With it, clone URLs start with https.")
          @Nullable String tlsSecretName,
      @JsonPropertyDescription(
              "Annotations for the Ingress, such as body-size and time-out settings.")
          Map<String, String> annotations) {
    public IngressSpec {
      annotations = Absent.asEmpty(annotations);
    }
  }
}
