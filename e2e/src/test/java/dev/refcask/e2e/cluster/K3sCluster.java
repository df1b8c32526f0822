package dev.refcask.e2e.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import dev.refcask.testing.Tools;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;
import org.testcontainers.k3s.K3sContainer;
import org.testcontainers.utility.DockerImageName;
import org.testcontainers.utility.MountableFile;

/** k3s in a container, with the Traefik that it ships. */
final class K3sCluster implements Cluster {
  private static final int INGRESS_PORT = 80;

  private final K3sContainer k3s =
      new K3sContainer(DockerImageName.parse("rancher/k3s:v1.34.3-k3s1"));
  private final Path kubeconfig;

  K3sCluster() {
    k3s.setCommand(
        "server",
        "--tls-san=" + k3s.getHost(),
        "--disable=metrics-server"); // The default disables Traefik.
    k3s.addExposedPort(INGRESS_PORT);
    k3s.start();
    try {
      kubeconfig = Files.writeString(Files.createTempFile("k3s", ".yaml"), k3s.getKubeConfigYaml());
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  @Override
  public ProcessBuilder enter(ProcessBuilder program) {
    // env looks the program up on the new PATH. As a proxy, Traefik gets each request with its
    // Host.
    var command =
        new ArrayList<>(
            List.of(
                "env",
                "PATH=" + DIRECTORY + "/tools/bin:" + System.getenv("PATH"),
                "KUBECONFIG=" + kubeconfig,
                "no_proxy=",
                "http_proxy=http://" + k3s.getHost() + ":" + k3s.getMappedPort(INGRESS_PORT)));
    command.addAll(program.command());
    return program.command(command);
  }

  @Override
  public void load(Path imageArchive) {
    String inside = "/tmp/" + UUID.randomUUID() + ".tar";
    k3s.copyFileToContainer(MountableFile.forHostPath(imageArchive), inside);
    try {
      var imported = k3s.execInContainer("ctr", "-n", "k8s.io", "images", "import", inside);
      assertThat(imported.getExitCode()).as(imported.getStderr()).isZero();
    } catch (IOException | InterruptedException e) {
      throw new IllegalStateException("cannot load " + imageArchive, e);
    }
  }

  @Override
  public void close() {
    k3s.stop();
    Tools.deleteTree(kubeconfig);
  }
}
