package dev.refcask.core.access;

import java.util.Locale;

/** What a grant can allow on an owner's set of repositories. */
public enum OwnerAction {
  CREATE,
  LIST,
  FORK,
  DELETE;

  @Override
  public String toString() {
    return name().toLowerCase(Locale.ROOT);
  }
}
