package dev.refcask.crds;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonProperty;
import com.fasterxml.jackson.annotation.JsonPropertyDescription;
import io.fabric8.generator.annotation.Default;
import io.fabric8.generator.annotation.Min;
import io.fabric8.generator.annotation.Pattern;
import io.fabric8.generator.annotation.Required;
import io.fabric8.generator.annotation.Size;
import io.fabric8.generator.annotation.ValidationRule;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Identities that a backend accepts, and access that spans its repositories. */
@JsonInclude(JsonInclude.Include.NON_EMPTY)
public record AccessSpec(
    @Default("refcask")
        @Pattern("^[^,\\s]*$")
        @JsonPropertyDescription(
            "The audience of the service-account tokens that relays accept. Empty accepts none.")
        String serviceAccountAudience,
    @Size(max = 16) @JsonPropertyDescription("OIDC providers whose tokens relays accept.")
        List<Issuer> issuers,
    @Size(max = 1000)
        @JsonPropertyDescription("Access to all repositories of an owner, or of the backend.")
        List<Grant> grants,
    @Size(max = 1000) @JsonPropertyDescription("Those who get nothing, whatever else allows them.")
        List<Ban> bans) {

  private static final String SCOPE = "^([A-Za-z0-9_][A-Za-z0-9._-]*|[*])/[*]$";
  private static final String WORD = "^[^,\\s]+$";

  public AccessSpec {
    issuers = Absent.asEmpty(issuers);
    grants = Absent.asEmpty(grants);
    bans = Absent.asEmpty(bans);
  }

  @ValidationRule(
      value = "self.name != 'kubernetes'",
      message = "the name kubernetes stands for this cluster's service accounts")
  public record Issuer(
      @Required
          @Pattern(Formats.LABEL)
          @Size(max = 63)
          @JsonPropertyDescription("ISSUER in user:ISSUER:SUBJECT and group:ISSUER:GROUP.")
          String name,
      @Required
          @Pattern("^https://[^,\\s]+$")
          @JsonPropertyDescription("The iss claim. Keys are found from it by OIDC discovery.")
          String url,
      @Required @Pattern(WORD) @JsonPropertyDescription("The aud claim of tokens for git.")
          String audience,
      @Pattern(WORD)
          @JsonPropertyDescription(
              "The aud claim of tokens that manage. By default AUDIENCE/manage.")
          @Nullable String manageAudience,
      @Pattern("^https://[^,\\s]+$")
          @JsonPropertyDescription("Where the keys are, for an issuer without discovery.")
          @Nullable String jwksUrl,
      @Pattern(WORD) @JsonPropertyDescription("The claim that lists groups.")
          @Nullable String groupsClaim) {}

  @ValidationRule(
      value = "has(self.principal) != has(self.tokenFrom)",
      message = "give either principal or tokenFrom")
  @ValidationRule(
      value = "has(self.role) || has(self.may)",
      message = "give a role, or actions under may")
  public record Grant(
      @Pattern(Formats.PRINCIPAL)
          @JsonPropertyDescription(
              "user:ISSUER:SUBJECT, group:ISSUER:GROUP, nostr:KEY or token:SHA256.")
          @Nullable String principal,
      @JsonPropertyDescription(
              "Grants to the token in this Secret, which has at least 32 characters.")
          @Nullable SecretKey tokenFrom,
      @Required @Pattern(SCOPE) @JsonPropertyDescription("OWNER/* or */*.") String repositories,
      @JsonPropertyDescription("The role in each of them.") @Nullable RoleName role,
      @JsonPropertyDescription(
              "What the principal may do to the owner's set of repositories, over HTTP.")
          List<Action> may,
      @Min(0)
          @JsonPropertyDescription(
              "The number of repositories at which this grant stops creating and forking.")
          @Nullable Integer quota,
      @Pattern(Formats.TIME) @JsonPropertyDescription("When the grant ends, in RFC 3339.")
          @Nullable String expires) {
    public Grant {
      may = Absent.asEmpty(may);
    }
  }

  public enum Action {
    @JsonProperty("create")
    CREATE,
    @JsonProperty("list")
    LIST,
    @JsonProperty("fork")
    FORK,
    @JsonProperty("delete")
    DELETE
  }

  public record Ban(
      @Required @Pattern(Formats.PRINCIPAL) @JsonPropertyDescription("Who is banned.")
          String principal,
      @Pattern(SCOPE) @JsonPropertyDescription("OWNER/* or, by default, */*.")
          @Nullable String repositories) {}
}
