package dev.refcask.core.publish;

/** A conflict or an unknown outcome, from {@link Outcome#orThrow}. */
public final class NotPublishedException extends RuntimeException {
  private final boolean mayHaveLanded;

  NotPublishedException(String message, boolean mayHaveLanded) {
    super(message);
    this.mayHaveLanded = mayHaveLanded;
  }

  public boolean mayHaveLanded() {
    return mayHaveLanded;
  }
}
