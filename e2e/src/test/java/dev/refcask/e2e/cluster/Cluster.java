package dev.refcask.e2e.cluster;

import dev.refcask.testing.Command;
import dev.refcask.testing.Tools;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** A running cluster with an ingress controller, and a way to run programs against it. */
interface Cluster extends AutoCloseable {
  Path SCRIPT = Tools.projectRoot().resolve("e2e/cluster/cluster.sh");

  /**
   * Asked once, because git runs with a home of its own, from which the script would derive
   * another.
   */
  String DIRECTORY = script("directory");

  static Cluster start() {
    String kind = System.getProperty("refcask.cluster", "scripts");
    return switch (kind) {
      case "scripts" -> new ScriptedCluster();
      case "k3s" -> new K3sCluster();
      default -> throw new IllegalArgumentException("CLUSTER is scripts or k3s, not " + kind);
    };
  }

  /** Lets the program find kubectl and helm, the API server, and every host below ingress.test. */
  ProcessBuilder enter(ProcessBuilder program);

  void load(Path imageArchive);

  @Override
  void close();

  /** Runs cluster.sh and returns what it printed. */
  static String script(String... arguments) {
    var command = new ArrayList<>(List.of(SCRIPT.toString()));
    command.addAll(List.of(arguments));
    return Command.run(new ProcessBuilder(command)).text();
  }
}
