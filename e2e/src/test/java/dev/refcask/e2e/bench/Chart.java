package dev.refcask.e2e.bench;

import dev.refcask.e2e.bench.Row.Column;
import dev.refcask.e2e.bench.Row.Speedup;
import java.util.List;

/** The ratios as bars that start at the better peer's speed, on a logarithmic scale. */
final class Chart {
  private static final int WIDTH = 820;
  private static final int LEFT = 280;
  private static final int RIGHT = WIDTH - 60;
  private static final int TOP = 40;
  private static final int STEP = 26;

  private final List<Row> rows;
  private final int lowestPower;
  private final int highestPower;
  private final StringBuilder svg = new StringBuilder();

  private Chart(List<Row> rows) {
    this.rows = rows;
    var powers =
        rows.stream()
            .map(row -> row.speedup().orElseThrow())
            .flatMap(speedup -> List.of(speedup.measured(), speedup.target()).stream())
            .mapToDouble(Chart::log2)
            .summaryStatistics();
    lowestPower = (int) Math.floor(Math.min(-1, powers.getMin()));
    highestPower = (int) Math.ceil(Math.max(1, powers.getMax()));
  }

  static String svg(List<Row> rows) {
    return new Chart(rows.stream().filter(row -> row.speedup().isPresent()).toList()).draw();
  }

  private String draw() {
    int bottom = TOP + STEP * rows.size();
    svg.append(
        """
        <svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 %1$d %2$d" width="%1$d" \
        font-family="sans-serif" font-size="13">
        <rect width="%1$d" height="%2$d" fill="#fff"/>
        """
            .formatted(WIDTH, bottom + 30));
    text(WIDTH / 2.0, 22, "middle", "Speed as a multiple of the better peer's; | marks the target");
    for (int power = lowestPower; power <= highestPower; power++) {
      double x = position(Math.pow(2, power));
      rectangle(x, TOP, 1, bottom - TOP, power == 0 ? "#555" : "#ddd");
      text(x, bottom + 18, "middle", power < 0 ? "1/" + (1 << -power) : (1 << power) + "×");
    }
    for (int i = 0; i < rows.size(); i++) {
      bar(rows.get(i), TOP + STEP * i);
    }
    return svg.append("</svg>\n").toString();
  }

  private void bar(Row row, int top) {
    Speedup speedup = row.speedup().orElseThrow();
    double from = Math.min(position(1), position(speedup.measured()));
    double to = Math.max(position(1), position(speedup.measured()));
    String colour = speedup.measured() >= speedup.target() ? "#2a7fb8" : "#e08a1e";
    text(LEFT - 12, top + 17, "end", row.cell(Column.MEASURE).orElseThrow().replace("`", ""));
    rectangle(from, top + 5, to - from, STEP - 10, colour);
    rectangle(position(speedup.target()) - 1, top + 2, 2, STEP - 4, "#000");
    text(WIDTH - 8, top + 17, "end", "%.1f×".formatted(speedup.measured()));
  }

  private void rectangle(double x, int y, double width, int height, String colour) {
    svg.append(
        "<rect x=\"%.1f\" y=\"%d\" width=\"%.1f\" height=\"%d\" fill=\"%s\"/>\n"
            .formatted(x, y, width, height, colour));
  }

  private void text(double x, int y, String anchor, String text) {
    svg.append(
        "<text x=\"%.1f\" y=\"%d\" text-anchor=\"%s\">%s</text>\n".formatted(x, y, anchor, text));
  }

  private double position(double ratio) {
    return LEFT + (RIGHT - LEFT) * (log2(ratio) - lowestPower) / (highestPower - lowestPower);
  }

  private static double log2(double value) {
    return Math.log(value) / Math.log(2);
  }
}
