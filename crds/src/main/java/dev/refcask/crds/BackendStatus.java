package dev.refcask.crds;

import com.fasterxml.jackson.annotation.JsonPropertyDescription;
import io.fabric8.kubernetes.api.model.Condition;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** What the operator saw of a {@link GitBackend}. */
public record BackendStatus(
    @JsonPropertyDescription("The generation that this status describes.")
        @Nullable Long observedGeneration,
    @JsonPropertyDescription(
            "Admitted: the probe's verdict on the present spec. Ready: relays are serving it.")
        List<Condition> conditions,
    @JsonPropertyDescription("The address that clients use. Set once a relay has answered.")
        @Nullable String url,
    @JsonPropertyDescription(
            "The last configuration that passed the probe, which is the one in use.")
        @Nullable AdmittedStore admitted) {

  public BackendStatus {
    conditions = Absent.asEmpty(conditions);
  }
}
