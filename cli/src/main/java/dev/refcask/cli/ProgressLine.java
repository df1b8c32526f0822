package dev.refcask.cli;

import dev.refcask.core.maintenance.transfer.Progress;
import dev.refcask.core.manifest.RepoId;
import java.io.PrintWriter;
import java.time.Duration;

/** One line that rewrites itself, on a terminal only. Closing it wipes the line. */
final class ProgressLine implements Progress, AutoCloseable {
  private static final String WIPE = "\r\033[K";
  private static final long NANOS_BETWEEN_DRAWS = Duration.ofMillis(100).toNanos();

  @SuppressWarnings("SystemConsoleNull") // Since JDK 25 it is null without a terminal again.
  private final boolean onTerminal = System.console() != null;

  private final PrintWriter err;
  private final RepoId repo;
  private String drawnStage = "";
  private long drawnAtNanos;

  ProgressLine(PrintWriter err, RepoId repo) {
    this.err = err;
    this.repo = repo;
  }

  @Override
  public void at(String stage, long done, long total) {
    long now = System.nanoTime();
    if (onTerminal && (!stage.equals(drawnStage) || now - drawnAtNanos > NANOS_BETWEEN_DRAWS)) {
      drawnStage = stage;
      drawnAtNanos = now;
      String count = total > 0 ? " " + done + "/" + total : done > 0 ? " " + done : "";
      err.append(WIPE + repo + ": " + stage + count).flush();
    }
  }

  @Override
  public void close() {
    if (onTerminal) {
      err.append(WIPE).flush();
    }
  }
}
