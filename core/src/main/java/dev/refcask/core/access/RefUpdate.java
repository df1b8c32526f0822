package dev.refcask.core.access;

/** One command of a push, as the policy sees it. */
public record RefUpdate(String name, Kind kind) {

  public enum Kind {
    CREATE,
    FAST_FORWARD,
    /** A move to anything that does not descend from the old value. */
    FORCE,
    DELETE
  }
}
