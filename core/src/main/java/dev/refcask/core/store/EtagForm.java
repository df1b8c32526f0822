package dev.refcask.core.store;

import java.util.Locale;

/** How a store wants an ETag written in {@code If-Match}. The probe finds out. */
public enum EtagForm {
  /** Exactly as the store returned it, which is what HTTP prescribes. */
  QUOTED,
  /** Without its quotes, as some Ceph releases demand. */
  UNQUOTED;

  public static EtagForm parse(String text) {
    for (EtagForm form : values()) {
      if (form.name().equalsIgnoreCase(text.strip())) {
        return form;
      }
    }
    throw new IllegalArgumentException("the ETag form is quoted or unquoted, not '" + text + "'");
  }

  String write(String etag) {
    return this == QUOTED ? etag : etag.replace("\"", "");
  }

  @Override
  public String toString() {
    return name().toLowerCase(Locale.ROOT);
  }
}
