package dev.refcask.core.lfs;

import static java.util.Objects.requireNonNull;

import java.time.Instant;

/**
 * A claim on one path, on every branch.
 *
 * @param owner the holder's name in the audit log
 */
public record Lock(String id, String path, String owner, Instant lockedAt) {
  public Lock {
    requireNonNull(id, "id");
    requireNonNull(path, "path");
    requireNonNull(owner, "owner");
    requireNonNull(lockedAt, "lockedAt");
  }
}
