package dev.refcask.e2e.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import dev.refcask.testing.Command;
import dev.refcask.testing.Git;
import java.nio.file.Path;
import java.util.Set;
import java.util.UUID;

/** The users of one namespace, with stock git on their own machines. */
record Team(Platform platform, Kubectl kubectl, Path folder) {

  /**
   * A GitRepository whose Secret NAME-ci holds a writer's token, unless {@code more} says
   * otherwise.
   */
  static String repository(String name, String more) {
    String credentials =
        more.contains("credentials:")
            ? ""
            : "credentials: [{secretName: %s-ci, role: writer}], ".formatted(name);
    return "{apiVersion: refcask.dev/v1alpha1, kind: GitRepository, metadata: {name: %s}, spec: {backendRef: {name: main, namespace: refcask}, %s%s}}"
        .formatted(name, credentials, more);
  }

  Command.Result tryApply(String name, String more) {
    return kubectl.tryApply(repository(name, more));
  }

  /** Returns the URL from the Secret NAME-ci, with its user name and password. */
  String create(String name, String more) {
    tryApply(name, more).orFail();
    kubectl.awaitReady("rcrepo/" + name);
    return remote(name + "-ci");
  }

  String remote(String secret) {
    return kubectl
        .secret(secret, "url")
        .replace(
            "://",
            "://"
                + kubectl.secret(secret, "username")
                + ":"
                + kubectl.secret(secret, "password")
                + "@");
  }

  String remote(String repository, String token) {
    return "http://git:%s@%s/git/%s/%s.git"
        .formatted(token, Platform.HOST, kubectl.namespace(), repository);
  }

  Git workingCopy() {
    return Git.init(folder.resolve(UUID.randomUUID().toString()));
  }

  Command.Result git(Git where, String... arguments) {
    return platform.run(where.process(arguments));
  }

  Command.Result list(String remote) {
    return git(Git.in(folder), "ls-remote", remote);
  }

  /** Starts the branch main, and returns its commit. */
  String pushFirstCommit(String remote) {
    Git git = workingCopy();
    String commit = git.commit("README", kubectl.namespace());
    git(git, "push", remote, "HEAD:refs/heads/main").orFail();
    return commit;
  }

  /** A clone that has passed fsck. */
  Git cloneOf(String remote) {
    Path target = folder.resolve(UUID.randomUUID().toString());
    git(Git.in(folder), "clone", remote, target.toString()).orFail();
    Git clone = Git.in(target);
    clone.ok("fsck", "--strict");
    return clone;
  }

  /** A pod that runs a shell script with git, and has a service-account token at /token/jwt. */
  Command.Result tryPod(String name, String metadata, String script) {
    return kubectl.tryApply(
        Platform.manifest("git-pod.yaml")
            .replace("POD_ID", name)
            .replace("METADATA", metadata)
            .replace("SCRIPT", script.indent(10).strip()));
  }

  /** Waits for the pod to end, and returns its log if it succeeded. */
  String outputOf(String pod) {
    Kubectl.eventually()
        .until(
            () -> kubectl.get("pod/" + pod, "{.status.phase}"),
            Set.of("Succeeded", "Failed")::contains);
    String log = kubectl.run("logs", pod, "--container=git");
    assertThat(kubectl.get("pod/" + pod, "{.status.phase}")).as(log).isEqualTo("Succeeded");
    return log;
  }
}
