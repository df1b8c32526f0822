package dev.refcask.testing;

import java.io.File;
import java.util.ArrayList;
import java.util.List;

/** The npm package nostr-tools, as an implementation that owes nothing to ours. */
public final class NostrTools {
  private NostrTools() {}

  /** Runs an ES module, which finds the arguments in {@code process.argv} from index 1. */
  public static String run(String script, String... arguments) {
    String installer = Tools.projectRoot().resolve("scripts/npm-package").toString();
    var modules = new File(Command.run(new ProcessBuilder(installer, "nostr-tools@2.26.1")).text());
    var command = new ArrayList<>(List.of("node", "--experimental-websocket"));
    command.addAll(List.of("--input-type=module", "--eval", script));
    command.addAll(List.of(arguments));
    return Command.run(new ProcessBuilder(command).directory(modules.getParentFile())).text();
  }
}
