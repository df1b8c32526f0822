package dev.refcask.core.manifest;

import org.jspecify.annotations.Nullable;

/**
 * What a ref points to.
 *
 * @param peeled for an annotated tag, the first object below it that is not a tag
 */
public record RefValue(String id, @Nullable String peeled) {

  public RefValue {
    Hex.check("git object id", id, 40);
    if (peeled != null) {
      Hex.check("git object id", peeled, 40);
    }
  }

  public static RefValue of(String id) {
    return new RefValue(id, null);
  }

  /** The peeled value if there is one, else the id. */
  public String target() {
    return peeled == null ? id : peeled;
  }
}
