package dev.refcask.crds;

import com.fasterxml.jackson.annotation.JsonPropertyDescription;
import io.fabric8.generator.annotation.Required;
import io.fabric8.generator.annotation.Size;
import io.fabric8.generator.annotation.ValidationRule;
import org.jspecify.annotations.Nullable;

/** A rule for the refs that match a pattern. */
@ValidationRule(
    value =
        "has(self.leastRole) || self.?noForcePush.orValue(false) || self.?noDelete.orValue(false)",
    message = "the rule forbids nothing: give leastRole, noForcePush or noDelete")
@ValidationRule(
    value = "!has(self.leastRole) || self.leastRole in ['writer', 'admin']",
    message = "leastRole is writer or admin")
@ValidationRule(
    value =
        "self.pattern.matches(r'"
            + ProtectionSpec.SHAPE
            + "') && !self.pattern.matches(r'"
            + ProtectionSpec.FAULT
            + "')",
    message =
        "pattern is a full ref name such as refs/heads/main, with at most one * in a segment, or with /** at its end")
public record ProtectionSpec(
    @Required
        @Size(max = 256)
        @JsonPropertyDescription(
            "The refs that the rule covers, such as refs/heads/release/* or refs/tags/**.")
        String pattern,
    @JsonPropertyDescription("The least role that may push to them.") @Nullable RoleName leastRole,
    @JsonPropertyDescription("Forbids rewriting them, to admins too.")
        @Nullable Boolean noForcePush,
    @JsonPropertyDescription("Forbids deleting them, to admins too.") @Nullable Boolean noDelete) {

  /** With {@link #FAULT}, lets the API server refuse a pattern that the relay would not parse. */
  public static final String SHAPE = "^refs((/[^/*]*[*]?[^/*]*){2,}|(/[^/*]*[*]?[^/*]*)*/[*][*])$";

  public static final String FAULT =
      "[\\x00-\\x20\\x7f~^:?\\[\\\\]|[.][.]|@[{]|/[./]|[./]$|[.]lock(/|$)";
}
