package dev.refcask.cli;

import java.util.Locale;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.IDefaultValueProvider;
import picocli.CommandLine.Model.ArgSpec;
import picocli.CommandLine.Model.OptionSpec;

/** Gives each flag its {@code REFCASK_*} variable. An empty variable is an unset one. */
record Variables(Map<String, String> environment) implements IDefaultValueProvider {
  @Override
  public @Nullable String defaultValue(ArgSpec argument) {
    if (!(argument instanceof OptionSpec option) || option.usageHelp() || option.versionHelp()) {
      return null;
    }
    String name = option.longestName().substring(2).replace('-', '_').toUpperCase(Locale.ROOT);
    String value = environment.getOrDefault("REFCASK_" + name, "").strip();
    if (value.isEmpty()) {
      return null;
    }
    if (option.typeInfo().isBoolean()) {
      return value
          .replaceFirst("(?i)^(1|yes|on)$", "true")
          .replaceFirst("(?i)^(0|no|off)$", "false");
    }
    return value;
  }
}
