package dev.refcask.cli;

import picocli.AutoComplete;
import picocli.CommandLine.Command;

@Command(
    name = "completion",
    description = {
      "Print the completion script for bash and zsh.",
      "Load it with: source <(refcask completion)"
    })
final class CompletionCommand extends Subcommand {
  @Override
  void run() {
    out().println(AutoComplete.bash("refcask", spec.root().commandLine()));
  }
}
