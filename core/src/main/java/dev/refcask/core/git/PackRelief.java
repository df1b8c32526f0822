package dev.refcask.core.git;

import dev.refcask.core.manifest.RepoId;

/** Makes room in a manifest whose pack list is full. */
@FunctionalInterface
public interface PackRelief {
  void relieve(RepoId repo);
}
