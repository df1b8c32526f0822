package dev.refcask.core.refinement;

import static org.assertj.core.api.Assertions.assertThat;

import dev.refcask.testing.Tools;
import java.nio.file.Files;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Keeps {@code spec/refinement.md} true to the models, the code and the tests. */
class RefinementTest {
  private static final String NOTE = Sources.spec("refinement.md");
  private static final List<Mutation> MUTATIONS = Mutation.all();

  /** A row of the tables that lead from a model to the code. */
  private record Row(String model, String code, String detector) {
    List<String> tests() {
      return quoted(detector);
    }
  }

  @Test
  void everyNameOfAModelExistsThere() {
    String models =
        Stream.of("spin", "lean/Refcask", "quint")
            .flatMap(
                folder -> Sources.list(Tools.projectRoot().resolve("spec/" + folder), 1).stream())
            .filter(Files::isRegularFile)
            .map(Sources::read)
            .collect(Collectors.joining());
    List<String> words = Sources.find("(\\w+)", models);

    assertThat(rows())
        .allSatisfy(row -> assertThat(quoted(row.model())).isNotEmpty().allMatch(words::contains));
  }

  @Test
  void everySymbolExistsInProductionCode() {
    assertThat(rows())
        .allSatisfy(
            row -> assertThat(quoted(row.code())).isNotEmpty().allMatch(RefinementTest::isSymbol));
  }

  @Test
  void everyTestExists() {
    assertThat(rows().stream().flatMap(row -> row.tests().stream()))
        .isNotEmpty()
        .allMatch(RefinementTest::isTest);
  }

  @Test
  void everyCheckedPropertyIsEitherMappedOrExcludedForAReason() {
    List<String> checked =
        Sources.find("\\| (?:violates|proves) (\\w+)$", Sources.spec("checks.txt"));
    List<List<String>> excluded = table("Excluded properties");

    assertThat(excluded).allSatisfy(row -> assertThat(row.get(1)).isNotBlank());
    assertThat(Stream.concat(subjects(table("Properties")), subjects(excluded)))
        .containsExactlyInAnyOrderElementsOf(checked.stream().distinct().toList());
  }

  @Test
  void everyDetectorIsAYesWithTestsOrSaysWhatIsMissing() {
    assertThat(rows())
        .extracting(Row::detector)
        .allMatch(
            cell ->
                cell.matches("Yes: `.+`|Partial: `.+`\\. Missing: \\w.+|None\\. Missing: \\w.+"));
  }

  @Test
  void everyTestOfAYesIsTurnedRedByAMutation() {
    List<String> red = MUTATIONS.stream().flatMap(mutation -> mutation.tests().stream()).toList();

    assertThat(rows().stream().filter(row -> row.detector().startsWith("Yes")))
        .isNotEmpty()
        .allSatisfy(row -> assertThat(row.tests()).isSubsetOf(red));
  }

  @Test
  void everyMutationStillAppliesAndNamesTestsThatExist() {
    assertThat(MUTATIONS)
        .isNotEmpty()
        .allSatisfy(
            mutation -> {
              assertThat(mutation.apply()).isNotEmpty();
              assertThat(mutation.tests()).isNotEmpty().allMatch(RefinementTest::isTest);
            });
  }

  @Test
  void everySeededErrorIsCaughtByTheSimulationOrListedWithAReason() {
    List<String> errors = Sources.find("^  (\\w+),", Sources.spec("spin/faults.pml"));
    List<List<String>> listed = table("Seeded errors that the simulation does not try");
    Stream<String> simulated =
        MUTATIONS.stream()
            .filter(mutation -> mutation.tests().contains(Mutation.SIMULATION))
            .map(Mutation::name)
            .filter(errors::contains);

    assertThat(listed).allSatisfy(row -> assertThat(row.get(1)).isNotBlank());
    assertThat(Stream.concat(simulated, subjects(listed)))
        .containsExactlyInAnyOrderElementsOf(errors);
  }

  /** {@code Type} or {@code Type.member}. */
  private static boolean isSymbol(String symbol) {
    String[] names = symbol.split("\\.", 2);
    String declaration =
        names.length == 1 ? "" : "(?<!new|return)(?<=[\\w>\\]]) " + names[1] + "\\b ?[(;,)={]";
    return Sources.MAIN.contain(names[0], declaration);
  }

  private static boolean isTest(String test) {
    String[] names = test.split("\\.", 2);
    return names.length == 2 && Sources.TESTS.contain(names[0], "void " + names[1] + "\\(");
  }

  private static List<Row> rows() {
    return Stream.of("Variables", "Actions", "Properties")
        .flatMap(heading -> table(heading).stream())
        .map(cells -> new Row(cells.getFirst(), cells.get(cells.size() - 2), cells.getLast()))
        .toList();
  }

  private static Stream<String> subjects(List<List<String>> table) {
    return table.stream().flatMap(row -> quoted(row.getFirst()).stream());
  }

  /** The cells of the table under a heading, without its header. Never empty. */
  private static List<List<String>> table(String heading) {
    assertThat(NOTE).contains("\n## " + heading + "\n");
    String section = NOTE.split("\n## " + heading + "\n", 2)[1].split("\n## ", 2)[0];
    List<List<String>> rows =
        Sources.find("^\\|(.*)\\|$", section).stream()
            .skip(2)
            .map(row -> Arrays.stream(row.split("\\|", -1)).map(String::strip).toList())
            .toList();
    assertThat(rows).as(heading).isNotEmpty();
    return rows;
  }

  /** The note writes the simulation's long name short. */
  private static List<String> quoted(String cell) {
    return Sources.find("`([^`]+)`", cell).stream()
        .map(name -> name.equals("simulation") ? Mutation.SIMULATION : name)
        .toList();
  }
}
