package dev.refcask.core.refinement;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/** One entry of {@code spec/mutations.txt}. Each test is written {@code SomeTest.method}. */
record Mutation(String name, List<Edit> edits, List<String> tests) {
  static final String SIMULATION =
      "SimulationTest.everyScheduleIsLinearizableAndKeepsTheStoreWhole";

  record Edit(String className, String from, String to) {}

  static List<Mutation> all() {
    return Arrays.stream(Sources.spec("mutations.txt").split("\n\n"))
        .filter(entry -> !entry.startsWith("#"))
        .map(entry -> parse(entry.lines().toList()))
        .toList();
  }

  /** The new text of each file. Fails unless every edit has exactly one place. */
  Map<Path, String> apply() {
    var texts = new HashMap<Path, String>();
    for (Edit edit : edits) {
      Path file = Sources.MAIN.inCore(edit.className(), "");
      String anySpacing =
          Arrays.stream(edit.from().split(" +"))
              .map(Pattern::quote)
              .collect(Collectors.joining("\\s*"))
              .replace("(", "(\\E\\s*\\Q")
              .replace(".", "\\E\\s*\\Q.");
      Matcher place =
          Pattern.compile(anySpacing).matcher(texts.computeIfAbsent(file, Sources::read));
      long places = place.results().count();
      if (places != 1) {
        throw new AssertionError(
            "%s: %s has %d places for: %s".formatted(name, edit.className(), places, edit.from()));
      }
      texts.put(file, place.replaceFirst(Matcher.quoteReplacement(edit.to())));
    }
    return texts;
  }

  private static Mutation parse(List<String> lines) {
    var mutation = new Mutation(lines.getFirst(), new ArrayList<>(), new ArrayList<>());
    String className = null;
    for (String line : lines.subList(1, lines.size())) {
      String key = line.strip().split(" ", 2)[0];
      String value = line.strip().substring(key.length()).strip();
      switch (key) {
        case "in" -> className = value;
        case "from" -> mutation.edits.add(new Edit(className, value, ""));
        case "to" -> {
          Edit edit = mutation.edits.removeLast();
          mutation.edits.add(new Edit(className, edit.from(), edit.to() + " " + value));
        }
        case "red" -> mutation.tests.add(value.equals("simulation") ? SIMULATION : value);
        default -> throw new AssertionError(mutation.name + ": cannot read: " + line);
      }
    }
    return mutation;
  }
}
