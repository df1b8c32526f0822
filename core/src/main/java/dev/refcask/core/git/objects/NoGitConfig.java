package dev.refcask.core.git.objects;

import java.time.Duration;
import java.util.concurrent.TimeUnit;
import org.eclipse.jgit.lib.Config;
import org.eclipse.jgit.storage.file.FileBasedConfig;
import org.eclipse.jgit.util.FS;
import org.eclipse.jgit.util.SystemReader;

/**
 * Keeps JGit from reading the machine's git configuration. It would start {@code git} to find it,
 * and a setting there could turn SHA-1 collision detection off.
 */
public final class NoGitConfig extends SystemReader.Delegate {

  private NoGitConfig() {
    super(SystemReader.getInstance());
  }

  public static void install() {
    SystemReader.setInstance(new NoGitConfig());
  }

  @Override
  public FileBasedConfig openUserConfig(Config parent, FS fs) {
    return new Blank(parent, fs);
  }

  @Override
  public FileBasedConfig openSystemConfig(Config parent, FS fs) {
    return new Blank(parent, fs);
  }

  @Override
  public FileBasedConfig openJGitConfig(Config parent, FS fs) {
    return new Blank(parent, fs);
  }

  private static final class Blank extends FileBasedConfig {
    Blank(Config parent, FS fs) {
      super(parent, null, fs);
    }

    @Override
    public void load() {}

    @Override
    public boolean isOutdated() {
      return false;
    }

    /** Gives the coarsest clock that a file system has, in place of a measurement. */
    @Override
    public long getTimeUnit(
        String section, String subsection, String name, long defaultValue, TimeUnit unit) {
      return section.equals("filesystem") ? unit.convert(Duration.ofSeconds(2)) : defaultValue;
    }
  }
}
