package dev.refcask.e2e.bench;

import dev.refcask.e2e.WireClient;
import dev.refcask.testing.Command;
import dev.refcask.testing.Tools;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

/** Gitea, offline, over SQLite. Its repositories are public, so only a push authenticates. */
final class Gitea extends Peer {
  /** Gitea does not run as root, so root starts it as this user. */
  private static final String UNPRIVILEGED = "nobody";

  private static final boolean ROOT = System.getProperty("user.name").equals("root");
  private static final String CONFIG =
      """
      RUN_MODE = prod
      WORK_PATH = %1$s
      [server]
      HTTP_ADDR = 127.0.0.1
      HTTP_PORT = %2$d
      ROOT_URL = http://127.0.0.1:%2$d/
      LOCAL_ROOT_URL = http://127.0.0.1:%2$d/
      OFFLINE_MODE = true
      DISABLE_SSH = true
      [database]
      DB_TYPE = sqlite3
      SQLITE_JOURNAL_MODE = WAL
      SQLITE_TIMEOUT = 60000
      [repository]
      ROOT = %1$s/repositories
      [security]
      INSTALL_LOCK = true
      [git.config]
      receive.fsckObjects = true
      [actions]
      ENABLED = false
      [cron.update_checker]
      ENABLED = false
      [log]
      LEVEL = Warn
      """;

  private final String program = Tools.program("gitea", "gitea").toString();
  private String token;

  Gitea(Path home) throws IOException {
    super(home);
  }

  @Override
  void start(Path logs) throws IOException {
    Files.writeString(home.resolve("app.ini"), CONFIG.formatted(home, port));
    if (ROOT) {
      Command.run(new ProcessBuilder("chown", "-R", UNPRIVILEGED, home.toString())).orFail();
    }
    Command.run(gitea("migrate")).orFail();
    Command.run(
            gitea(
                "admin user create --username git --email git@example.com --random-password"
                    + " --must-change-password=false"))
        .orFail();
    token =
        Command.run(gitea("admin user generate-access-token --username git --scopes all --raw"))
            .text();
    daemons.add(new Daemon(gitea("web"), logs.resolve("gitea.log")));
    daemons.getLast().awaitPort(port);
  }

  @Override
  public Row.Column column() {
    return Row.Column.GITEA;
  }

  @Override
  Remote create(String name) throws IOException {
    URI server = URI.create("http://127.0.0.1:" + port);
    HttpResponse<String> answer =
        WireClient.send(
            HttpRequest.newBuilder(server.resolve("/api/v1/user/repos"))
                .header("Authorization", "token " + token)
                .header("Content-Type", "application/json")
                .POST(HttpRequest.BodyPublishers.ofString("{\"name\": \"" + name + "\"}")));
    GitClient.require(answer.statusCode() == 201, "Gitea made no repository", answer.body());
    return new Remote(name, server.resolve("/git/" + name + ".git"), token, true);
  }

  @Override
  Path folderOf(String name) {
    return home.resolve("repositories/git/" + name + ".git");
  }

  @Override
  ProcessBuilder process(String... command) {
    ProcessBuilder builder = super.process(command);
    builder.environment().put("USER", ROOT ? UNPRIVILEGED : System.getProperty("user.name"));
    if (ROOT) {
      builder
          .command()
          .addAll(
              0, List.of("setpriv", "--reuid", UNPRIVILEGED, "--regid=nogroup", "--clear-groups"));
    }
    return builder;
  }

  private ProcessBuilder gitea(String arguments) {
    ProcessBuilder builder = process(program, "--config", home.resolve("app.ini").toString());
    builder.command().addAll(List.of(arguments.split(" ")));
    return builder;
  }
}
