package dev.refcask.testing;

import java.io.File;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** The npm package nostr-tools, as an implementation that owes nothing to ours. */
public final class NostrTools {
  private static final Path FOLDER = Tools.projectRoot().resolve("core/src/test/node");

  private NostrTools() {}

  /** Runs an ES module, which finds the arguments in {@code process.argv} from index 1. */
  public static String run(String script, String... arguments) {
    install();
    var command = new ArrayList<>(List.of("node", "--experimental-websocket"));
    command.addAll(List.of("--input-type=module", "--eval", script));
    command.addAll(List.of(arguments));
    return Command.run(new ProcessBuilder(command).directory(FOLDER.toFile())).text();
  }

  private static synchronized void install() {
    File installed = FOLDER.resolve("node_modules/.package-lock.json").toFile();
    if (installed.lastModified() < FOLDER.resolve("package-lock.json").toFile().lastModified()) {
      var npm = new ProcessBuilder("npm", "ci", "--ignore-scripts", "--no-audit", "--no-fund");
      Command.run(npm.directory(FOLDER.toFile())).orFail();
    }
  }
}
