package dev.refcask.relay.events.webhook;

import dev.refcask.core.publish.Environment;
import dev.refcask.core.publish.Repositories;
import dev.refcask.core.publish.Snapshot;
import dev.refcask.relay.events.Pace;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CancellationException;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Finds the deliveries that a dead relay left, and deletes the cursors of removed hooks. */
record CursorSweep(Repositories repositories, Cursors cursors, Pace pace, Consumer<Snapshot> resume)
    implements Runnable {
  private static final Logger LOG = LoggerFactory.getLogger(CursorSweep.class);

  @Override
  public void run() {
    Environment environment = repositories.environment();
    long period = pace.sweep().toNanos();
    try {
      // Early, since a new relay often stands in for a dead one; at random, to spread the relays.
      environment.sleep(Duration.ofNanos(environment.random().nextLong(period / 20, period / 10)));
      while (true) {
        carryOn(this::sweep);
        environment.sleep(pace.sweep());
      }
    } catch (CancellationException _) {
      // The relay is stopping.
    }
  }

  private void sweep() {
    cursors.all().stream()
        .collect(Collectors.groupingBy(Cursors.Name::repo))
        .forEach((repo, names) -> carryOn(() -> visit(repositories.read(repo), names)));
  }

  private void visit(Snapshot snapshot, List<Cursors.Name> names) {
    resume.accept(snapshot);
    // If the hook is added again meanwhile, it starts from there, as it would have anyway.
    names.stream().filter(name -> name.hookIn(snapshot).isEmpty()).forEach(cursors::delete);
  }

  private static void carryOn(Runnable step) {
    try {
      step.run();
    } catch (RuntimeException e) {
      if (Thread.currentThread().isInterrupted()) {
        throw new CancellationException("interrupted");
      }
      LOG.warn("the webhook sweep failed, and will run again: {}", e.toString());
    }
  }
}
