package dev.refcask.e2e.bench;

import dev.refcask.e2e.bench.Row.Column;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Collectors;

/** The results so far, as Markdown tables. */
final class Report {
  private final String setUp;
  private final Map<Group, List<Row>> tables = new LinkedHashMap<>();

  Report(String setUp) {
    this.setUp = setUp;
  }

  void add(Group group, List<Row> rows) {
    tables.computeIfAbsent(group, _ -> new ArrayList<>()).addAll(rows);
  }

  boolean isComplete() {
    return rows().stream().allMatch(Row::hasResult);
  }

  void writeTo(Path folder) throws IOException {
    Files.writeString(folder.resolve("results.md"), markdown());
    Files.writeString(folder.resolve("ratios.svg"), Chart.svg(rows()));
  }

  String markdown() {
    var text = new StringBuilder(setUp).append('\n');
    tables.forEach(
        (group, rows) ->
            text.append('\n').append(group.introduction()).append('\n').append(table(rows)));
    return text.toString();
  }

  private List<Row> rows() {
    return tables.values().stream().flatMap(List::stream).toList();
  }

  private static String table(List<Row> rows) {
    List<Column> used =
        Arrays.stream(Column.values())
            .filter(column -> rows.stream().anyMatch(row -> row.cell(column).isPresent()))
            .toList();
    var text = new StringBuilder(line(used, column -> column.heading));
    text.append(line(used, column -> column == Column.MEASURE ? "---" : "---:"));
    rows.forEach(row -> text.append(line(used, column -> row.cell(column).orElse(""))));
    return text.toString();
  }

  private static String line(List<Column> columns, Function<Column, String> cell) {
    return columns.stream().map(cell).collect(Collectors.joining(" | ", "| ", " |\n"));
  }
}
