package dev.refcask.core.git.objects;

import org.eclipse.jgit.internal.storage.dfs.DfsConfig;
import org.eclipse.jgit.lib.StoredConfig;
import org.eclipse.jgit.util.SystemReader;

/**
 * Keeps JGit from reading the machine's git configuration. It would start {@code git} to find it,
 * and a setting there could turn SHA-1 collision detection off.
 */
final class NoGitConfig extends SystemReader.Delegate {

  private NoGitConfig() {
    super(SystemReader.getInstance());
  }

  static void install() {
    SystemReader.setInstance(new NoGitConfig());
  }

  @Override
  public StoredConfig getUserConfig() {
    return new DfsConfig();
  }

  @Override
  public StoredConfig getSystemConfig() {
    return new DfsConfig();
  }

  @Override
  public StoredConfig getJGitConfig() {
    return new DfsConfig();
  }
}
