package dev.refcask.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;

/** Runs the command in this process. */
record Refcask(Map<String, String> variables) {
  record Result(int status, String out, String err) {
    String text() {
      assertThat(this).matches(result -> result.status() == 0 && result.err().isEmpty());
      return out.strip();
    }

    void failedWith(int expectedStatus, String... parts) {
      assertThat(err).startsWith("refcask: ").hasLineCount(1).contains(parts);
      assertThat(out).isEmpty();
      assertThat(status).isEqualTo(expectedStatus);
    }
  }

  static Refcask over(Path store) {
    return new Refcask(Map.of("REFCASK_STORE", store.toString()));
  }

  Refcask with(String name, String value) {
    var more = new HashMap<>(variables);
    more.put(name, value);
    return new Refcask(more);
  }

  Result run(String... arguments) {
    var out = new StringWriter();
    var err = new StringWriter();
    int status =
        Main.commandLine(variables)
            .setOut(new PrintWriter(out))
            .setErr(new PrintWriter(err))
            .execute(arguments);
    return new Result(status, out.toString(), err.toString());
  }
}
