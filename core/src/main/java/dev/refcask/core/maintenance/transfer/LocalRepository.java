package dev.refcask.core.maintenance.transfer;

import dev.refcask.core.git.cache.Scratch;
import dev.refcask.core.git.objects.ClosurePacker;
import dev.refcask.core.git.objects.NoGitConfig;
import dev.refcask.core.git.pack.IndexedPack;
import dev.refcask.core.manifest.Manifest;
import dev.refcask.core.manifest.RefNames;
import dev.refcask.core.manifest.RefValue;
import dev.refcask.core.manifest.Refs;
import java.io.File;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.eclipse.jgit.lib.Constants;
import org.eclipse.jgit.lib.EmptyProgressMonitor;
import org.eclipse.jgit.lib.ObjectReader;
import org.eclipse.jgit.lib.Ref;
import org.eclipse.jgit.lib.Repository;
import org.eclipse.jgit.lib.RepositoryCache;
import org.eclipse.jgit.revwalk.RevCommit;
import org.eclipse.jgit.revwalk.RevObject;
import org.eclipse.jgit.revwalk.RevWalk;
import org.eclipse.jgit.storage.file.FileRepositoryBuilder;
import org.eclipse.jgit.util.FS;

/** A git repository on disk, which is only read. */
final class LocalRepository implements AutoCloseable {
  static {
    NoGitConfig.install();
  }

  private final Repository git;

  LocalRepository(Path directory) throws IOException {
    File gitDir =
        gitDirOf(directory)
            .orElseThrow(() -> new IOException(directory + " is not a git repository"));
    git = new FileRepositoryBuilder().setGitDir(gitDir).setBare().setMustExist(true).build();
  }

  /** The directory itself if it is bare, else its {@code .git}. */
  static Optional<File> gitDirOf(Path directory) {
    return Stream.of(directory, directory.resolve(Constants.DOT_GIT))
        .map(Path::toFile)
        .filter(candidate -> RepositoryCache.FileKey.isGitRepository(candidate, FS.DETECTED))
        .findFirst();
  }

  /** Symbolic refs are left out, as a clone leaves them out. */
  Refs refs() throws IOException {
    if ("sha256".equals(git.getConfig().getString("extensions", null, "objectformat"))) {
      throw refusal("it uses SHA-256 object ids, and refcask stores SHA-1 repositories");
    }
    if (!git.getObjectDatabase().getShallowCommits().isEmpty()) {
      throw refusal("it is shallow; run git fetch --unshallow there first");
    }
    var refs = new TreeMap<String, RefValue>();
    try (var walk = new RevWalk(git)) {
      walk.setRetainBody(false);
      for (Ref ref : git.getRefDatabase().getRefsByPrefix(Constants.R_REFS)) {
        if (!ref.isSymbolic() && !ref.getName().equals(Constants.R_STASH)) {
          refs.put(ref.getName(), valueOf(ref, walk));
        }
      }
    }
    return Refs.of(refs);
  }

  String head() throws IOException {
    Ref head = git.exactRef(Constants.HEAD);
    return head != null && head.getLeaf().getName().startsWith(RefNames.HEADS)
        ? head.getLeaf().getName()
        : Manifest.DEFAULT_HEAD;
  }

  Optional<IndexedPack> pack(Refs refs, Scratch scratch, Progress progress) throws IOException {
    return ClosurePacker.closureOf(refs, git::newObjectReader, scratch, new Monitor(progress));
  }

  /** Where git-lfs keeps this repository's objects. */
  Path lfsStorage() {
    String configured = git.getConfig().getString("lfs", null, "storage");
    return git.getCommonDirectory().toPath().resolve(configured == null ? "lfs" : configured);
  }

  ObjectReader newReader() {
    return git.newObjectReader();
  }

  private RefValue valueOf(Ref ref, RevWalk walk) throws IOException {
    String name = ref.getName();
    if (!RefNames.isValid(name) || name.indexOf('\ufffd') >= 0) {
      throw refusal("the ref name " + name + " is invalid, or is not UTF-8");
    }
    RevObject object = walk.parseAny(ref.getObjectId());
    if (name.startsWith(RefNames.HEADS) && !(object instanceof RevCommit)) {
      throw refusal("the branch " + name + " does not point to a commit");
    }
    RevObject peeled = walk.peel(object);
    return new RefValue(object.name(), peeled.equals(object) ? null : peeled.name());
  }

  private IOException refusal(String reason) {
    return new IOException("cannot import " + git.getDirectory() + ": " + reason);
  }

  @Override
  public void close() {
    git.close();
  }

  private static final class Monitor extends EmptyProgressMonitor {
    private final Progress progress;
    private String stage = "";
    private long done;
    private long total;

    Monitor(Progress progress) {
      this.progress = progress;
    }

    @Override
    public void beginTask(String title, int totalWork) {
      stage = title;
      done = 0;
      total = totalWork;
    }

    @Override
    public void update(int completed) {
      done += completed;
      progress.at(stage, done, total);
    }
  }
}
