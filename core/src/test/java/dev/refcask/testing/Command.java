package dev.refcask.testing;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;

/** Runs a program to its end. */
public final class Command {
  private static final int HUNG_AFTER_MINUTES = 10;

  private Command() {}

  @SuppressWarnings("ArrayRecordComponent") // Never compared.
  public record Result(List<String> command, int exitCode, byte[] stdoutBytes, String stderr) {
    public String stdout() {
      return new String(stdoutBytes, UTF_8);
    }

    public boolean succeeded() {
      return exitCode == 0;
    }

    /** Fails the test unless the program succeeded. */
    public Result orFail() {
      if (!succeeded()) {
        throw new AssertionError(this);
      }
      return this;
    }

    /** The stripped output of a program that must have succeeded. */
    public String text() {
      return orFail().stdout().strip();
    }

    @Override
    public String toString() {
      return String.join(" ", command) + " exited with " + exitCode + "\n" + stdout() + stderr;
    }
  }

  public static Result run(ProcessBuilder builder) {
    return run(builder, new byte[0]);
  }

  public static Result run(ProcessBuilder builder, byte[] stdin) {
    try {
      Process process = builder.start();
      try {
        var stdout = inBackground(() -> process.getInputStream().readAllBytes());
        var stderr = inBackground(() -> process.getErrorStream().readAllBytes());
        Thread.ofPlatform().daemon().start(() -> feed(process, stdin));
        if (!process.waitFor(HUNG_AFTER_MINUTES, TimeUnit.MINUTES)) {
          throw new AssertionError(builder.command() + " hangs");
        }
        return new Result(
            builder.command(), process.exitValue(), stdout.get(), new String(stderr.get(), UTF_8));
      } finally {
        process.destroyForcibly();
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    } catch (InterruptedException | ExecutionException e) {
      throw new IllegalStateException(builder.command() + " did not finish", e);
    }
  }

  private static void feed(Process process, byte[] stdin) {
    try (OutputStream pipe = process.getOutputStream()) {
      pipe.write(stdin);
    } catch (IOException _) {
      // The program stopped reading. Its exit code says whether that is a failure.
    }
  }

  /** Reading a pipe would block a virtual thread's carrier. */
  private static FutureTask<byte[]> inBackground(Callable<byte[]> read) {
    var task = new FutureTask<>(read);
    Thread.ofPlatform().daemon().start(task);
    return task;
  }
}
