package dev.refcask.cli;

import dev.refcask.core.access.Settings;
import dev.refcask.core.manifest.RefNames;
import java.io.IOException;
import java.util.Locale;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(name = "create", description = "Create an empty repository.")
@SuppressWarnings("NullAway.Init") // Picocli sets the fields.
final class RepoCreateCommand extends RepoSubcommand {
  @Option(
      names = "--default-branch",
      paramLabel = "BRANCH",
      defaultValue = "main",
      description = "Default: ${DEFAULT-VALUE}.")
  String defaultBranch;

  @Option(names = "--public", description = "Let anyone clone it, without a token.")
  boolean publicRead;

  @Override
  void run() throws IOException {
    String head =
        defaultBranch.startsWith(RefNames.HEADS) ? defaultBranch : RefNames.HEADS + defaultBranch;
    if (!RefNames.isValid(head)) {
      throw new UsageException("'" + defaultBranch + "' is not a valid branch name");
    }
    Settings settings = Settings.DEFAULT.edit(editor -> editor.publicRead = publicRead);
    store.create(
        repositories -> {
          var done = repositories.create(repo, head, settings, actor()).orThrow();
          if (!done.answer()) {
            String state = done.snapshot().manifest().state().name().toLowerCase(Locale.ROOT);
            throw new IllegalStateException(
                repo + " already exists" + (done.snapshot().isLive() ? "" : ", and is " + state));
          }
        });
    out().println("created " + repo);
  }
}
