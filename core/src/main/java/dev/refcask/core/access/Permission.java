package dev.refcask.core.access;

/** What a request needs. */
public enum Permission {
  READ,
  PUSH,
  MANAGE
}
