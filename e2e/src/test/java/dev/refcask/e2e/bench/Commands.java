package dev.refcask.e2e.bench;

import dev.refcask.core.store.StoreLocation;
import dev.refcask.e2e.TestStore;
import dev.refcask.testing.Command;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;

/** How long a user waits for {@code bin/refcask}, from the start of its process. */
final class Commands implements Group {
  private static final int RUNS = 3;

  private final Rig rig;

  Commands(Rig rig) {
    this.rig = rig;
  }

  @Override
  public String name() {
    return "commands";
  }

  @Override
  public String introduction() {
    return """
    ### Commands

    The median of three runs of `bin/refcask`, the JVM's start included. The commands work on \
    SeaweedFS, and on a repository that has just received the history.
    """;
  }

  @Override
  public List<Case> cases() {
    return List.of(new Case("start", this::startToFirstAnswer), new Case("cli", this::commands));
  }

  private void startToFirstAnswer(Consumer<Row> rows) throws IOException {
    StoreLocation store = StoreLocation.parse(rig.newFolder("store").toString());
    Command.run(RelayHost.refcask(store, "repo", "create", "team/app")).orFail();
    String token =
        Command.run(RelayHost.refcask(store, "token", "create", "team/app", "--role=reader"))
            .text();
    var row = new Row("Start to first answer, directory store");
    var times = new ArrayList<Duration>();
    while (times.size() < RUNS) {
      long start = System.nanoTime();
      try (RelayHost relay = rig.startRelay(store, "").awaitListening();
          var git = new GitClient(relay.remote("team/app", token))) {
        git.listRefs(0);
        times.add(Duration.ofNanos(System.nanoTime() - start));
        row.peak(relay);
      }
    }
    Duration median = new Timings(times, Duration.ZERO).median();
    rows.accept(row.result(Row.time(median)).target("2 s", median.toMillis() <= 2000));
  }

  private void commands(Consumer<Row> rows) throws IOException {
    var stopwatch = new Stopwatch();
    try (RelayHost relay = rig.relay()) {
      for (int i = 0; i < RUNS; i++) {
        Remote remote = relay.create();
        rig.history().pushTo(remote);
        runEach(stopwatch, remote);
      }
    }
    stopwatch.times.forEach(
        (command, times) ->
            rows.accept(
                new Row("`refcask " + command + "`")
                    .result(Row.time(new Timings(times, Duration.ZERO).median()))));
  }

  private void runEach(Stopwatch cli, Remote remote) throws IOException {
    String repo = remote.name();
    cli.run("--help");
    cli.run("repo create", repo + "-new");
    cli.run("repo list");
    cli.run("repo compact", repo);
    String maintainer = cli.run("token create", repo, "--role=maintainer");
    cli.run("token list", repo);
    cli.run("token revoke", repo, maintainer);
    cli.run("probe");
  }

  private static final class Stopwatch {
    final Map<String, List<Duration>> times = new LinkedHashMap<>();
    final Map<String, String> variables = new LinkedHashMap<>();

    /** Returns its output. */
    String run(String command, String... arguments) {
      ProcessBuilder process = RelayHost.refcask(TestStore.shared().location(), command.split(" "));
      process.command().addAll(List.of(arguments));
      process.environment().putAll(variables);
      long start = System.nanoTime();
      String output = Command.run(process).text();
      times
          .computeIfAbsent(command, _ -> new ArrayList<>())
          .add(Duration.ofNanos(System.nanoTime() - start));
      return output;
    }
  }
}
