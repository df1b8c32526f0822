package dev.refcask.crds;

import com.fasterxml.jackson.annotation.JsonPropertyDescription;
import io.fabric8.generator.annotation.Pattern;
import io.fabric8.generator.annotation.Required;
import io.fabric8.generator.annotation.Size;
import io.fabric8.generator.annotation.ValidationRule;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** A token, and the Secret that holds it. */
@ValidationRule(
    value =
        "!has(self.existingKey) || !(has(self.type) || has(self.labels) || has(self.annotations))",
    message = "type, labels and annotations apply only to a Secret that the operator writes")
public record CredentialSpec(
    @Required
        @Pattern(Formats.SUBDOMAIN)
        @Size(max = 253)
        @JsonPropertyDescription(
            "The Secret to write, with the keys url, username and password. Deleting it rotates the token.")
        String secretName,
    @Required @JsonPropertyDescription("What the token may do.") RoleName role,
    @Pattern(Formats.TIME) @JsonPropertyDescription("When the token stops working, in RFC 3339.")
        @Nullable String expires,
    @JsonPropertyDescription(
            "Take the token from this key of a Secret that you supply, and write none.")
        @Nullable String existingKey,
    @JsonPropertyDescription(
            "The Secret's type. By default Opaque; Tekton wants kubernetes.io/basic-auth.")
        @Nullable String type,
    @JsonPropertyDescription("Labels for the Secret.") Map<String, String> labels,
    @JsonPropertyDescription("Annotations for the Secret.") Map<String, String> annotations) {

  public CredentialSpec {
    labels = Absent.asEmpty(labels);
    annotations = Absent.asEmpty(annotations);
  }
}
