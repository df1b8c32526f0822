package dev.refcask.core.git.pack;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.util.Map;
import java.util.regex.Pattern;
import org.eclipse.jgit.errors.ConfigInvalidException;
import org.eclipse.jgit.lib.Config;
import org.eclipse.jgit.lib.ObjectId;
import org.eclipse.jgit.lib.ObjectLoader;

/**
 * Refuses a {@code .gitmodules} that could make a client run a command or write outside its clone.
 */
public final class Gitmodules {
  private static final int MAX_BYTES = 4 << 20;

  private static final Pattern ESCAPING_NAME =
      Pattern.compile("(?s)|(.*[/\\\\])?\\.\\.([/\\\\].*)?");
  private static final Map<String, Pattern> HOSTILE_VALUES =
      Map.of(
          "url",
              Pattern.compile(
                  "(?is)-.*|.*(\\n|%0a).*|(\\./)*\\.\\.[/\\\\](\\.\\.?[/\\\\])*+[:/].*|((https?|ftps?)::)?(https?|ftps?):///.*"),
          "path", Pattern.compile("(?s)-.*"),
          "update", Pattern.compile("(?s)!.*"));

  private Gitmodules() {}

  public static void check(ObjectId id, ObjectLoader blob) throws IOException {
    BadPackException.checkLimit("size of .gitmodules", blob.getSize(), MAX_BYTES);
    String text = new String(blob.getCachedBytes(MAX_BYTES), UTF_8);
    if (checkIfParsed(id, text)) {
      return;
    }
    // Git accepts a file that does not parse, and acts on the lines that do.
    String section = "";
    for (String line : text.lines().toList()) {
      if (line.strip().startsWith("[")) {
        section = line.substring(0, line.lastIndexOf(']') + 1);
        checkIfParsed(id, line + "\n");
      } else {
        checkIfParsed(id, section + "\n" + line + "\n");
      }
    }
  }

  private static boolean checkIfParsed(ObjectId id, String text) {
    var config = new Config();
    try {
      config.fromText(text);
    } catch (ConfigInvalidException e) {
      return false;
    }
    for (String name : config.getSubsections("submodule")) {
      if (ESCAPING_NAME.matcher(name).matches()) {
        throw hostile(id, "name");
      }
      HOSTILE_VALUES.forEach(
          (key, hostile) -> {
            for (String value : config.getStringList("submodule", name, key)) {
              if (value != null && hostile.matcher(value).matches()) {
                throw hostile(id, key);
              }
            }
          });
    }
    return true;
  }

  private static BadPackException hostile(ObjectId id, String part) {
    return new BadPackException(
        "fsck: .gitmodules " + id.name() + " has a disallowed submodule " + part);
  }
}
