package dev.refcask.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Named.named;

import dev.refcask.core.manifest.Manifest;
import dev.refcask.testing.Tools;
import java.io.IOException;
import java.nio.file.Files;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Named;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import picocli.CommandLine;
import picocli.CommandLine.Model.CommandSpec;

class HelpTest {
  private final Refcask refcask = new Refcask(Map.of());

  static Stream<Named<CommandSpec>> commands() {
    return leaves(Main.commandLine(Map.of()))
        .map(command -> named(command.qualifiedName(), command));
  }

  @ParameterizedTest
  @MethodSource("commands")
  void eachCommandAndFlagIsInTheHelpTheCompletionAndTheManual(CommandSpec command)
      throws IOException {
    String help =
        refcask
            .run(
                (command.qualifiedName() + " --help").substring("refcask ".length()).split(" ", -1))
            .text();
    String completion = refcask.run("completion").text();
    String manual = Files.readString(Tools.projectRoot().resolve("docs/cli.md"));

    assertThat(manual.contains(command.qualifiedName()))
        .as("docs/cli.md names the command")
        .isTrue();
    assertThat(command.options())
        .filteredOn(option -> !option.usageHelp() && !option.versionHelp())
        .extracting(option -> option.longestName())
        .allMatch(help::contains, "in the help")
        .allMatch(completion::contains, "in the completion script")
        .allMatch(manual::contains, "in docs/cli.md");
  }

  @Test
  void theVersionNamesTheStorageFormat() {
    assertThat(refcask.run("--version").text())
        .startsWith("refcask ")
        .endsWith("(storage format " + Manifest.VERSION + ")");
  }

  private static Stream<CommandSpec> leaves(CommandLine command) {
    return command.getSubcommands().isEmpty()
        ? Stream.of(command.getCommandSpec())
        : command.getSubcommands().values().stream().flatMap(HelpTest::leaves);
  }
}
