package dev.refcask.core.manifest;

/** Names one manifest. Its text is both the pointer's body and the last part of the key. */
public record Pointer(long sequence, Digest digest) {
  private static final int SEQUENCE_DIGITS = 16;

  public Pointer {
    if (sequence < 0) {
      throw new IllegalArgumentException("negative sequence: " + sequence);
    }
  }

  public static Pointer parse(String text) {
    if (text.indexOf('-') != SEQUENCE_DIGITS) {
      throw new IllegalArgumentException("expected SEQUENCE-SHA256");
    }
    return new Pointer(
        Long.parseLong(text, 0, SEQUENCE_DIGITS, 10),
        new Digest(text.substring(SEQUENCE_DIGITS + 1)));
  }

  /** Zero-padded, so that keys sort in the order of the chain. */
  public static String padded(long sequence) {
    String digits = Long.toString(sequence);
    return "0".repeat(SEQUENCE_DIGITS - digits.length()) + digits;
  }

  @Override
  public String toString() {
    return padded(sequence) + "-" + digest;
  }
}
