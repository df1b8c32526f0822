package dev.refcask.relay.events;

import dev.refcask.core.publish.Repositories;
import dev.refcask.core.publish.Snapshot;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicReference;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** One repository's pointer, polled once for all who follow it on this relay. */
final class Watch {
  private static final Logger LOG = LoggerFactory.getLogger(Watch.class);
  private static final int MAX_RECENT = 128;
  private static final long MAX_RECENT_EDITS = 4096;

  /** A relay that cannot read the pointer cannot learn of a revocation either. */
  private static final int MAX_FAILED_POLLS = 3;

  /** {@code recent} has no holes, and ends at the snapshot unless it is empty. */
  record View(Snapshot snapshot, List<Publication> recent) {}

  final Set<Follower> followers = ConcurrentHashMap.newKeySet();

  private final Repositories repositories;
  private final Chain chain;
  private final Duration period;
  private final Bell bell = new Bell();
  private final AtomicReference<Snapshot> offered;
  private volatile View view;
  private volatile @Nullable End end;

  Watch(Repositories repositories, Chain chain, Duration period, Snapshot first) {
    this.repositories = repositories;
    this.chain = chain;
    this.period = period;
    offered = new AtomicReference<>(first);
    view = new View(first, List.of());
  }

  View view() {
    return view;
  }

  Optional<End> end() {
    return Optional.ofNullable(end);
  }

  /** A snapshot that this process has just published or read, which saves a poll. */
  void offer(Snapshot snapshot) {
    offered.updateAndGet(held -> snapshot.sequence() > held.sequence() ? snapshot : held);
    if (snapshot.sequence() > view.snapshot().sequence()) {
      bell.ring();
    }
  }

  void stop(End reason) {
    end = reason;
    bell.ring();
    followers.forEach(Follower::wake);
  }

  void run() {
    int failures = 0;
    for (bell.await(period); end == null; bell.await(period)) {
      try {
        look();
        failures = 0;
      } catch (RuntimeException e) {
        if (++failures == MAX_FAILED_POLLS) {
          LOG.warn("ending the streams of {}: {}", view.snapshot().repo(), e.getMessage());
          stop(End.STORE_FAILED);
        }
      }
      // Also when nothing was published: grants change, and credentials expire.
      followers.forEach(Follower::wake);
    }
  }

  private void look() {
    Snapshot last = view.snapshot();
    Snapshot next = offered.get();
    if (next.sequence() <= last.sequence()) {
      next = repositories.read(last.repo());
    }
    if (next.sequence() < last.sequence()) {
      stop(new End.Gap("the store has gone back to an earlier state; read the refs again"));
    } else {
      view = new View(next, recentUpTo(next));
    }
  }

  /** Only a saving: a follower that is further behind reads the chain itself. */
  private List<Publication> recentUpTo(Snapshot next) {
    long from = view.snapshot().sequence() + 1;
    long count = next.sequence() + 1 - from;
    if (count == 0 || count > MAX_RECENT || from < Chain.oldestKept(next)) {
      return List.of();
    }
    List<Publication> added = chain.oldestFirst(next, from).toList();
    List<Publication> all = Stream.concat(view.recent().stream(), added.stream()).toList();
    long edits = all.stream().flatMap(Publication::edits).count();
    return all.size() > MAX_RECENT || edits > MAX_RECENT_EDITS ? added : all;
  }
}
