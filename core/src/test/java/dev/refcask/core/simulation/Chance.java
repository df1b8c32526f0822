package dev.refcask.core.simulation;

import java.util.List;
import java.util.random.RandomGenerator;

/** Choices from a seed. */
final class Chance {
  private Chance() {}

  @SafeVarargs
  static <T> T oneOf(RandomGenerator random, T... choices) {
    return choices[random.nextInt(choices.length)];
  }

  static <T> T oneOf(RandomGenerator random, List<T> choices) {
    return choices.get(random.nextInt(choices.size()));
  }

  static boolean oneIn(RandomGenerator random, int times) {
    return random.nextInt(times) == 0;
  }
}
