package dev.refcask.cli;

import picocli.CommandLine.Command;

@Command(
    name = "token",
    description = "Give and take away access to a repository.",
    subcommands = {
      TokenCreateCommand.class,
      TokenListCommand.class,
      TokenRevokeCommand.class,
    })
final class TokenCommand {}
