package dev.refcask.core.store;

/** The keys that mean the same thing as a file path and as a URL path. */
final class Keys {
  private Keys() {}

  static String checked(String key) {
    for (String segment : key.split("/", -1)) {
      if (segment.isEmpty() || segment.equals(".") || segment.equals("..")) {
        throw new IllegalArgumentException("'" + key + "' has an empty, '.' or '..' segment");
      }
    }
    if (key.chars().anyMatch(c -> c == '\\' || Character.isISOControl(c))) {
      throw new IllegalArgumentException("a key cannot hold a backslash or a control character");
    }
    return key;
  }

  /** The name with exactly one trailing slash, or the empty string for the root. */
  static String folder(String name) {
    if (name.isEmpty()) {
      return "";
    }
    return checked(name.endsWith("/") ? name.substring(0, name.length() - 1) : name) + "/";
  }

  /** The folder that a key or a prefix lies in. */
  static String folderOf(String prefix) {
    return folder(prefix.substring(0, prefix.lastIndexOf('/') + 1));
  }
}
