package dev.refcask.core.simulation;

import dev.refcask.testing.MemoryObjectStore;
import java.util.EnumSet;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.random.RandomGenerator;

/** What the processes of one schedule share, and what watches them. */
final class World {
  final RandomGenerator random;
  final Scheduler scheduler;
  final MemoryObjectStore store;
  final History history = new History();
  final Set<Situation> reached = EnumSet.noneOf(Situation.class);
  final Auditor auditor;
  Weather weather = Weather.CALM;

  World(long seed) {
    random = new SplittableRandom(seed);
    scheduler = new Scheduler(random);
    store =
        new MemoryObjectStore(
            Chance.oneOf(random, MemoryObjectStore.Etags.values()),
            () -> SimulatedEnvironment.START.plusNanos(scheduler.nanos()));
    auditor = new Auditor(store, history, reached, scheduler);
  }
}
