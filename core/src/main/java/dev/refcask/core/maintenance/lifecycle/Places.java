package dev.refcask.core.maintenance.lifecycle;

import dev.refcask.core.maintenance.SideBySide;
import dev.refcask.core.manifest.RepoId;
import dev.refcask.core.manifest.State;
import dev.refcask.core.publish.Environment;
import dev.refcask.core.publish.Repositories;
import dev.refcask.core.publish.SingleFlight;
import dev.refcask.core.publish.Snapshot;
import dev.refcask.core.store.ObjectStore;
import dev.refcask.core.store.StoreException;
import java.time.Duration;
import java.util.List;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Counts an owner's repositories with one listing, however many names it has used up. Each
 * repository holds a place, an empty key. A creator takes its place first and counts afterwards, so
 * of two that race for the last one, at least one sees the other.
 */
final class Places {
  private static final Logger LOG = LoggerFactory.getLogger(Places.class);
  private static final int MAX_ROUNDS = 8;
  private static final long FIRST_PAUSE_MILLIS = 40;

  /** After this, a place without a repository was left by a creator that died. */
  private static final Duration ABANDONED_AFTER = Duration.ofHours(1);

  private final Repositories repositories;
  private final ObjectStore store;
  private final Environment environment;
  private final SingleFlight<String, List<ObjectStore.Entry>> listings;
  private final SingleFlight<String, Long> audits;

  Places(Repositories repositories) {
    this.repositories = repositories;
    store = repositories.store();
    environment = repositories.environment();
    listings = new SingleFlight<>(environment);
    audits = new SingleFlight<>(environment);
  }

  void take(RepoId repo) {
    store.put(key(repo), new byte[0]);
  }

  /** Racers who are too many together all step back, and return at random times. */
  void take(RepoId repo, int quota) {
    String owner = repo.owner();
    for (int round = 0; round < MAX_ROUNDS; round++) {
      take(repo);
      if (list(owner).size() <= quota) {
        return;
      }
      releaseUnlessUsed(repo);
      if (audits.runAfresh(owner, () -> audit(owner)) >= quota) {
        break;
      }
      environment.sleep(
          Duration.ofMillis(environment.random().nextLong(FIRST_PAUSE_MILLIS << round)));
    }
    throw new QuotaExceededException(owner, quota);
  }

  void releaseUnlessUsed(RepoId repo) {
    try {
      if (!needsPlace(repositories.read(repo))) {
        store.delete(List.of(key(repo)));
      }
    } catch (StoreException e) {
      LOG.debug("left the place of {} to an audit", repo, e);
    }
  }

  /** Gives back a place that was lost to a crash or to a race with a deletion. */
  void mend(Snapshot snapshot) {
    try {
      if (needsPlace(snapshot) && store.head(key(snapshot.repo())).isEmpty()) {
        take(snapshot.repo());
      }
    } catch (StoreException e) {
      LOG.debug("left the place of {} to a sweep", snapshot.repo(), e);
    }
  }

  /** Frees the places of expired repositories and dead creators, and counts those in use. */
  private long audit(String owner) {
    return SideBySide.map(environment, list(owner).stream(), place -> isInUse(owner, place))
        .filter(used -> used)
        .count();
  }

  private boolean isInUse(String owner, ObjectStore.Entry place) {
    Snapshot snapshot =
        repositories.read(new RepoId(owner, place.key().substring(folder(owner).length())));
    if (needsPlace(snapshot)) {
      return true;
    }
    if (snapshot.exists() || place.modified().isBefore(environment.now().minus(ABANDONED_AFTER))) {
      store.delete(List.of(place.key()));
    }
    return false;
  }

  private boolean needsPlace(Snapshot snapshot) {
    return snapshot.exists()
        && snapshot.manifest().state() != State.DELETED
        && !snapshot.hasExpired(environment.now());
  }

  private List<ObjectStore.Entry> list(String owner) {
    return listings.runAfresh(
        owner,
        () -> {
          try (Stream<ObjectStore.Entry> places = store.list(folder(owner))) {
            return places.toList();
          }
        });
  }

  private static String key(RepoId repo) {
    return folder(repo.owner()) + repo.name();
  }

  private static String folder(String owner) {
    return "owners/" + owner + "/places/";
  }
}
