package dev.refcask.e2e.cluster;

import dev.refcask.testing.Command;
import dev.refcask.testing.Tools;
import java.nio.file.Path;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** The images that the scenarios run: ours from Jib, the others packed from installed programs. */
final class Images {
  private Images() {}

  static void load(Cluster cluster) {
    String gitPrograms = Command.run(new ProcessBuilder("git", "--exec-path")).text();
    String shell = "/bin/sh";
    String minio = Tools.program("minio-server=2025.01.20", "minio").toString();
    Stream.<Supplier<String>>of(
            () -> Tools.projectRoot().resolve("cli/target/jib-image.tar").toString(),
            () -> Tools.projectRoot().resolve("operator/target/jib-image.tar").toString(),
            () -> Cluster.script("pack", "seaweedfs:1", "weed", shell),
            () -> Cluster.script("pack", "minio:1", minio, "curl"),
            () ->
                Cluster.script(
                    "pack",
                    "git:1",
                    shell,
                    "busybox",
                    gitPrograms + "/git",
                    gitPrograms + "/git-remote-http"))
        .parallel()
        .forEach(archive -> cluster.load(Path.of(archive.get())));
  }
}
