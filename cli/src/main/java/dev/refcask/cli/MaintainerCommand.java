package dev.refcask.cli;

import java.io.IOException;
import java.util.concurrent.atomic.AtomicBoolean;
import picocli.CommandLine.Command;

@Command(
    name = "maintainer",
    description = "Choose the members who may set a repository's default branch.",
    subcommands = {MaintainerCommand.Add.class, MaintainerCommand.Remove.class})
final class MaintainerCommand {

  @Command(name = "add", description = "Let a member manage the repository.")
  static final class Add extends PrincipalSubcommand {
    @Override
    void run() throws IOException {
      var member = new AtomicBoolean();
      editSettings(
          settings -> {
            addTo(settings.maintainers);
            member.set(isMember(settings, principal));
          });
      out().println(principal + " is a maintainer");
      if (!member.get()) {
        err().println("It manages only while it has a role too: see 'refcask member add'.");
      }
    }
  }

  @Command(name = "remove", description = "Take management away. The member keeps its role.")
  static final class Remove extends PrincipalSubcommand {
    @Override
    void run() throws IOException {
      editSettings(
          settings -> requireFound(settings.maintainers.remove(principal), "a maintainer of"));
      out().println("removed " + principal);
    }
  }
}
