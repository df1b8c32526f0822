package dev.refcask.e2e.cluster;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.awaitility.Awaitility.await;

import dev.refcask.testing.Command;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import org.awaitility.core.ConditionFactory;

/** kubectl, in one namespace. */
record Kubectl(Cluster cluster, String namespace) {
  static final Duration PATIENCE = Duration.ofMinutes(2);
  static final String TIMEOUT = "--timeout=" + PATIENCE.toSeconds() + "s";

  Kubectl in(String other) {
    return new Kubectl(cluster, other);
  }

  Command.Result tryWithInput(String input, String... arguments) {
    var command = new ArrayList<>(List.of("kubectl", "--namespace=" + namespace));
    command.addAll(List.of(arguments));
    return Command.run(cluster.enter(new ProcessBuilder(command)), input.getBytes(UTF_8));
  }

  String run(String... arguments) {
    return tryWithInput("", arguments).text();
  }

  Command.Result tryApply(String yaml) {
    return tryWithInput("---\n" + yaml, "apply", "--filename=-");
  }

  void apply(String yaml) {
    tryApply(yaml).orFail();
  }

  Command.Result tryPatch(String resource, String yaml) {
    return tryWithInput("", "patch", resource, "--type=merge", "--patch=" + yaml);
  }

  /** Empty if there is no such resource. */
  String get(String resource, String jsonPath) {
    return run("get", resource, "--ignore-not-found", "--output=jsonpath=" + jsonPath);
  }

  List<String> names(String kinds, String selector) {
    return run("get", kinds, "--selector=" + selector, "--output=name").lines().toList();
  }

  /** Not those that an earlier scenario left draining. */
  List<String> runningPods(String selector) {
    return run(
            "get",
            "pods",
            "--selector=" + selector,
            "--output=go-template={{range .items}}{{if not .metadata.deletionTimestamp}}pod/{{println .metadata.name}}{{end}}{{end}}")
        .lines()
        .toList();
  }

  String secret(String name, String key) {
    return new String(
        Base64.getDecoder().decode(get("secret/" + name, "{.data." + key + "}")), UTF_8);
  }

  /** Like any user's {@code kubectl wait}, which also waits for the present generation. */
  void awaitReady(String resource) {
    waitFor(resource, "condition=Ready");
  }

  /** Returns the message of the Ready condition. */
  String awaitReason(String resource, String reason) {
    String ready = ".status.conditions[?(@.type==\"Ready\")]";
    waitFor(resource, "jsonpath={" + ready + ".reason}=" + reason);
    return get(resource, "{" + ready + ".message}");
  }

  void waitFor(String resource, String what) {
    Command.Result result = tryWithInput("", "wait", resource, "--for=" + what, TIMEOUT);
    if (!result.succeeded()) {
      throw new AssertionError(
          result
              + "\n"
              + tryWithInput("", "describe", resource).stdout()
              + run("get", "pods", "--all-namespaces"));
    }
  }

  static ConditionFactory eventually() {
    return await().atMost(PATIENCE).pollDelay(Duration.ZERO).pollInterval(Duration.ofMillis(500));
  }
}
