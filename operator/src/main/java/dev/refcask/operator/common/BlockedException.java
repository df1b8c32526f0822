package dev.refcask.operator.common;

import dev.refcask.crds.Reason;

/** Ends a reconciliation that cannot go on until some resource changes. */
public final class BlockedException extends RuntimeException {
  private final transient Finding finding;

  public BlockedException(Reason reason, String message) {
    super(message, null, false, false);
    finding = new Finding(reason, message);
  }

  public Finding finding() {
    return finding;
  }
}
