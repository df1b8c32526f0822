package dev.refcask.e2e.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import dev.refcask.testing.Git;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.io.TempDir;

@ExtendWith(Platform.Shared.class)
class FailureScenarios {
  private static final String OPERATOR = "deployment/refcask-operator";
  @TempDir Path folder;

  @Test
  void deletingEveryRelayLosesNothing(Platform platform) {
    Team team = platform.team("survivors", folder);
    String remote = team.create("api", "");
    String commit = team.pushFirstCommit(remote);
    Kubectl admin = platform.kubectl();

    admin.run("delete", "pods", "--selector=" + Platform.RELAYS, "--grace-period=1");
    awaitRelays(admin);
    Kubectl.eventually().until(() -> team.list(remote).succeeded());

    assertThat(team.cloneOf(remote).revParse("HEAD")).isEqualTo(commit);
  }

  @Test
  void aRollingRestartUnderPushesFailsNone(Platform platform) {
    Team team = platform.team("rolling", folder);
    String remote = team.create("api", "");
    Kubectl admin = platform.kubectl();
    List<String> old = admin.runningPods(Platform.RELAYS);
    Git git = team.workingCopy();

    admin.run("rollout", "restart", "deployment/main-relay");
    var restart =
        CompletableFuture.runAsync(() -> old.forEach(pod -> admin.waitFor(pod, "delete")));
    int pushes = 0;
    while (!restart.isDone()) {
      git.commit("count", Integer.toString(++pushes));
      team.git(git, "push", remote, "HEAD:refs/heads/main").orFail();
    }
    restart.join();

    assertThat(pushes).isGreaterThan(1);
    assertThat(team.cloneOf(remote).revParse("HEAD")).isEqualTo(git.revParse("HEAD"));
  }

  @Test
  void gitWorksWhileTheOperatorIsDownAndItFinishesWhatItWasKilledIn(Platform platform) {
    Team team = platform.team("orphans", folder);
    String remote = team.create("api", "");
    Kubectl admin = platform.kubectl();
    List<String> names = IntStream.range(0, 30).mapToObj(number -> "r" + number).toList();

    team.kubectl()
        .apply(
            names.stream()
                .map(name -> Team.repository(name, ""))
                .collect(Collectors.joining("\n---\n")));
    admin.run("scale", OPERATOR, "--replicas=0");
    admin.run(
        "delete", "pods", "--selector=app.kubernetes.io/component=operator", "--grace-period=1");
    try {
      team.pushFirstCommit(remote);
      assertThat(team.tryPod("plain", "", "true").succeeded()).isTrue();
      assertThat(team.tryPod("labelled", "labels: {refcask.dev/backend: main}", "true").stderr())
          .contains("failed calling webhook");
      team.tryApply("late", "").orFail();
    } finally {
      admin.run("scale", OPERATOR, "--replicas=1");
    }

    team.kubectl().awaitReady("rcrepo/late");
    team.kubectl().run("wait", "rcrepo", "--all", "--for=condition=Ready", Kubectl.TIMEOUT);
    assertThat(names)
        .allSatisfy(
            name ->
                team.list(team.remote(name, team.kubectl().secret(name + "-ci", "password")))
                    .orFail());
  }

  private static void awaitRelays(Kubectl admin) {
    admin.run(
        "wait", "pods", "--selector=" + Platform.RELAYS, "--for=condition=Ready", Kubectl.TIMEOUT);
  }
}
