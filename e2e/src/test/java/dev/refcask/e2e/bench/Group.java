package dev.refcask.e2e.bench;

import java.util.List;
import java.util.function.Consumer;

/** One table of the report. It starts nothing until a case runs, so that a part is cheap. */
interface Group {
  interface Body {
    void measure(Consumer<Row> rows) throws Exception;
  }

  record Case(String name, Body body) {}

  String name();

  /** Markdown: a heading, and what a reader must know of the method. */
  String introduction();

  /** In the order in which they must run. */
  List<Case> cases();
}
