package dev.refcask.core.manifest;

final class Hex {
  private Hex() {}

  static void check(String what, String text, int length) {
    boolean valid = text.length() == length;
    for (int i = 0; valid && i < length; i++) {
      char c = text.charAt(i);
      valid = (c >= '0' && c <= '9') || (c >= 'a' && c <= 'f');
    }
    if (!valid) {
      throw new IllegalArgumentException(
          "a %s is %d lower-case hexadecimal digits, not '%s'".formatted(what, length, text));
    }
  }
}
