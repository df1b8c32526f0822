package dev.refcask.e2e.lfs;

import dev.refcask.testing.Git;
import dev.refcask.testing.Tools;
import java.io.File;
import java.nio.file.Path;
import java.util.Random;

/** Real git with real git-lfs. */
public final class GitLfs {
  private GitLfs() {}

  /** In a folder that need not be a repository. What it clones uses git-lfs too. */
  public static Git in(Path folder) {
    Path bin = Tools.program("git-lfs=3.7", "git-lfs").getParent();
    Git git = Git.in(folder).withEnv("PATH", System.getenv("PATH") + File.pathSeparator + bin);
    git.ok("lfs", "install", "--skip-repo");
    git.ok("config", "--global", "lfs.locksverify", "true");
    git.ok("config", "--global", "lfs.transfer.maxretries", "2");
    git.ok("config", "--global", "lfs.transfer.maxretrydelay", "0");
    return git;
  }

  /** A new repository that keeps {@code *.bin} and {@code *.png} in LFS. */
  public static Git init(Path folder, String origin) {
    Git git = in(folder);
    git.ok("init", "--quiet");
    git.ok("remote", "add", "origin", origin);
    git.ok("lfs", "track", "*.bin", "*.png");
    git.ok("add", ".gitattributes");
    return git;
  }

  public static byte[] content(int seed, int size) {
    byte[] bytes = new byte[size];
    new Random(seed).nextBytes(bytes);
    return bytes;
  }
}
