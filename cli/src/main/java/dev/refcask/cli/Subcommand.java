package dev.refcask.cli;

import java.io.IOException;
import java.io.PrintWriter;
import java.util.concurrent.Callable;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Spec;

/** A command that does something. It fails by throwing; the message is its one line of error. */
@SuppressWarnings("NullAway.Init") // Picocli sets the fields.
abstract class Subcommand implements Callable<Integer> {
  @Spec CommandSpec spec;

  /** For a command whose answer is "no", and which has said so itself. */
  int exitCode;

  abstract void run() throws Exception;

  @Override
  public final Integer call() throws Exception {
    run();
    if (out().checkError()) {
      throw new IOException("cannot write to standard output");
    }
    return exitCode;
  }

  /** For the result, and nothing else. */
  final PrintWriter out() {
    return spec.commandLine().getOut();
  }

  final PrintWriter err() {
    return spec.commandLine().getErr();
  }

  /** Who the audit log says it was. */
  static String actor() {
    return "cli:" + System.getProperty("user.name");
  }
}
