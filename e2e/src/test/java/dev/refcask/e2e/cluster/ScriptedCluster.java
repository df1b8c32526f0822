package dev.refcask.e2e.cluster;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** The cluster of e2e/cluster, which needs root but no container engine. */
final class ScriptedCluster implements Cluster {
  ScriptedCluster() {
    Cluster.script("down"); // One that an earlier run kept.
    Cluster.script("up");
  }

  @Override
  public ProcessBuilder enter(ProcessBuilder program) {
    var command = new ArrayList<>(List.of(SCRIPT.toString(), "exec"));
    command.addAll(program.command());
    program.environment().put("REFCASK_CLUSTER_DIR", DIRECTORY);
    return program.command(command);
  }

  @Override
  public void load(Path imageArchive) {
    Cluster.script("load", imageArchive.toString());
  }

  @Override
  public void close() {
    if (!Boolean.getBoolean("refcask.cluster.keep")) {
      Cluster.script("down");
    }
  }
}
