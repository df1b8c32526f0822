package dev.refcask.core.access;

import com.fasterxml.jackson.annotation.JsonCreator;
import com.fasterxml.jackson.annotation.JsonValue;
import dev.refcask.core.manifest.RepoId;

/** All the repositories of one owner, or of every owner. */
public record OwnerScope(String owner) {
  private static final String ANY = "*";
  private static final String SUFFIX = "/*";
  public static final OwnerScope ALL = new OwnerScope(ANY);

  public OwnerScope {
    if (!owner.equals(ANY)) {
      RepoId.checkOwner(owner);
    }
  }

  @JsonCreator(mode = JsonCreator.Mode.DELEGATING)
  public static OwnerScope parse(String text) {
    String scope = text.strip();
    if (!scope.endsWith(SUFFIX)) {
      throw new IllegalArgumentException(
          "repositories is OWNER/* or */*; access to a single repository is in its own settings");
    }
    return new OwnerScope(scope.substring(0, scope.length() - SUFFIX.length()));
  }

  boolean covers(String otherOwner) {
    return owner.equals(ANY) || owner.equals(otherOwner);
  }

  @JsonValue
  @Override
  public String toString() {
    return owner + SUFFIX;
  }
}
