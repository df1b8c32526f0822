package dev.refcask.crds;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonPropertyDescription;
import io.fabric8.generator.annotation.Pattern;
import io.fabric8.generator.annotation.Size;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** How a backend's relays tell others of pushes. */
@JsonInclude(JsonInclude.Include.NON_EMPTY)
public record EventsSpec(
    @JsonPropertyDescription(
            "Where webhooks may be sent, each as SCHEME://HOST[:PORT][/PATH]; HOST may start with '*.'. By default, nowhere.")
        List<
                @Pattern(
                    "^https?://([*][.])?[A-Za-z0-9][A-Za-z0-9.-]*(:[0-9]{1,5})?(/[^,?#\\s]*)?$")
                String>
            allowedWebhookTargets,
    @Size(max = 65536)
        @JsonPropertyDescription(
            "PEM certificates of the authorities to trust for webhook receivers.")
        @Nullable String webhookCaBundle,
    @JsonPropertyDescription(
            "The key with which all relays sign Nostr events: an nsec, or 64 hex digits. Without it, they serve none.")
        @Nullable SecretKey nostrKeyFrom) {

  public EventsSpec {
    allowedWebhookTargets = Absent.asEmpty(allowedWebhookTargets);
  }
}
