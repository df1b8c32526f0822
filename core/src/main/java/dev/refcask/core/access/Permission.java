package dev.refcask.core.access;

/** What a request needs. */
public enum Permission {
  READ,
  PUSH,
  /** Reading through the management API, which any member may do with a credential made for it. */
  INSPECT,
  MANAGE;

  boolean writes() {
    return this == PUSH || this == MANAGE;
  }
}
