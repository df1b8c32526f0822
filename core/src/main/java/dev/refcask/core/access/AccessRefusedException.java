package dev.refcask.core.access;

/** Carries a refusal out to where it is answered. */
public final class AccessRefusedException extends RuntimeException {
  private final transient Admission.Refused refusal;

  public AccessRefusedException(Admission.Refused refusal) {
    super(refusal.toString(), null, false, false);
    this.refusal = refusal;
  }

  public Admission.Refused refusal() {
    return refusal;
  }
}
