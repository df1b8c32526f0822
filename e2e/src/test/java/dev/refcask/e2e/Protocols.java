package dev.refcask.e2e;

import dev.refcask.testing.Git;

/** Picks the version of git's wire protocol. */
public final class Protocols {
  private Protocols() {}

  /** Also checks every object that it receives. */
  public static Git speaking(int version, Git git) {
    return git.withEnv("GIT_CONFIG_COUNT", "2")
        .withEnv("GIT_CONFIG_KEY_0", "protocol.version")
        .withEnv("GIT_CONFIG_VALUE_0", Integer.toString(version))
        .withEnv("GIT_CONFIG_KEY_1", "transfer.fsckObjects")
        .withEnv("GIT_CONFIG_VALUE_1", "true");
  }
}
