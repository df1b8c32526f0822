package dev.refcask.crds;

import com.fasterxml.jackson.annotation.JsonPropertyDescription;
import io.fabric8.generator.annotation.Pattern;
import io.fabric8.generator.annotation.Size;
import io.fabric8.generator.annotation.ValidationRule;
import org.jspecify.annotations.Nullable;

/** A receiver of push events. */
@ValidationRule(
    value = "has(self.url) != has(self.urlFrom)",
    message = "give either url or urlFrom")
public record WebhookSpec(
    @Pattern("^https?://[^/@\\s]+(/\\S*)?$")
        @Size(max = 2048)
        @JsonPropertyDescription("Where to send each push. The backend must allow it.")
        @Nullable String url,
    @JsonPropertyDescription("Takes the URL from a Secret, for one whose path is secret.")
        @Nullable SecretKey urlFrom,
    @JsonPropertyDescription("The key that signs each delivery.") @Nullable SecretKey secretFrom) {}
