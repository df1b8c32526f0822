package dev.refcask.core.git.push;

import dev.refcask.core.manifest.RepoId;
import java.util.List;

/** Hears how each push ended, for logs and metrics. */
@FunctionalInterface
public interface PushListener {
  void ended(RepoId repo, String actor, List<RefCommand> commands, PushResult result);
}
