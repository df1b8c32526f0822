package dev.refcask.crds;

import com.fasterxml.jackson.annotation.JsonPropertyDescription;
import io.fabric8.generator.annotation.Pattern;
import io.fabric8.generator.annotation.Required;

/** One value of a Secret in the resource's own namespace. */
public record SecretKey(
    @Required
        @Pattern(Formats.SUBDOMAIN)
        @JsonPropertyDescription("The name of a Secret in this namespace.")
        String name,
    @Required @JsonPropertyDescription("The key in that Secret.") String key) {}
