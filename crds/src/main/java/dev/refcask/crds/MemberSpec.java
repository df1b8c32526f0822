package dev.refcask.crds;

import com.fasterxml.jackson.annotation.JsonPropertyDescription;
import io.fabric8.generator.annotation.Pattern;
import io.fabric8.generator.annotation.Required;
import io.fabric8.generator.annotation.ValidationRule;

/** Someone with git access to one repository. */
@ValidationRule(
    value = "self.role != 'maintainer'",
    message = "a member is a reader, a writer or an admin; list maintainers under maintainers")
public record MemberSpec(
    @Required
        @Pattern(Formats.PERSON)
        @JsonPropertyDescription("user:ISSUER:SUBJECT, group:ISSUER:GROUP or nostr:KEY.")
        String principal,
    @Required @JsonPropertyDescription("What the member may do.") RoleName role) {}
