package dev.refcask.e2e.fuzz;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;

/** Jazzer's entry point. See scripts/fuzz. */
public final class Fuzz {
  private static Target target;

  private Fuzz() {}

  /** Writes each target's valid input into a folder of its name, as the start of its corpus. */
  public static void main(String[] arguments) throws IOException {
    for (Target each : Target.values()) {
      Files.write(
          Files.createDirectories(Path.of(arguments[0], each.name())).resolve("valid"), each.valid);
    }
  }

  public static void fuzzerInitialize(String[] arguments) {
    target = Target.valueOf(arguments[0]);
  }

  public static void fuzzerTestOneInput(byte[] input) {
    target.parser.accept(input);
  }
}
