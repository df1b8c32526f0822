package dev.refcask.core.access;

import java.util.Locale;

public enum Role {
  /** Clones and fetches. */
  READER,
  /** Also pushes, but does not rewrite or delete the default branch, nor move or delete a tag. */
  WRITER,
  /** Makes any push that the protection rules allow. */
  ADMIN,
  /** Manages the repository. Gives no git access. */
  MAINTAINER;

  public boolean allows(Permission permission) {
    return switch (permission) {
      case READ -> this != MAINTAINER;
      case PUSH -> this == WRITER || this == ADMIN;
      case MANAGE -> this == MAINTAINER;
    };
  }

  @Override
  public String toString() {
    return name().toLowerCase(Locale.ROOT);
  }
}
