package dev.refcask.cli;

import picocli.CommandLine.Command;

@Command(
    name = "repo",
    description = "Create, inspect and maintain repositories.",
    subcommands = {
      RepoCreateCommand.class,
      RepoListCommand.class,
      RepoCompactCommand.class,
    })
final class RepoCommand {}
