package dev.refcask.core.maintenance.transfer;

import static java.util.Objects.requireNonNull;

import dev.refcask.core.git.Workers;
import dev.refcask.core.git.objects.PackCache;
import dev.refcask.core.git.pack.IndexedPack;
import dev.refcask.core.manifest.RefNames;
import dev.refcask.core.manifest.RepoId;
import dev.refcask.core.publish.Repositories;
import dev.refcask.core.publish.Snapshot;
import java.io.BufferedOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.List;
import java.util.UUID;
import org.eclipse.jgit.util.FileUtils;

/** Writes a repository as a bare one that stock git opens. */
public final class Exporter {
  private static final String CONFIG = "[core]\n\trepositoryformatversion = 0\n\tbare = true\n";

  private final Repositories repositories;
  private final PackCache cache;

  public Exporter(Repositories repositories, PackCache cache) {
    this.repositories = repositories;
    this.cache = cache;
  }

  /** The directory, which must be absent or empty, appears whole or not at all. */
  public Snapshot export(RepoId repo, Path directory, Progress progress) throws IOException {
    Path target = Files.exists(directory) ? directory.toRealPath() : directory.toAbsolutePath();
    if (Files.exists(target) && !isEmptyDirectory(target)) {
      throw new FileAlreadyExistsException(directory.toString(), null, "exists and is not empty");
    }
    return repositories.read(
        repo,
        snapshot -> Workers.unchecked(() -> export(snapshot.requireExisting(), target, progress)));
  }

  private Snapshot export(Snapshot snapshot, Path target, Progress progress) throws IOException {
    progress.at("Reading packs", 0, 0);
    try (Contents contents = Contents.of(snapshot, cache)) {
      Path parent = Files.createDirectories(requireNonNull(target.getParent()));
      Path staging = Files.createDirectory(parent.resolve(".refcask-export-" + UUID.randomUUID()));
      try {
        writePacks(contents.packs(), staging, progress);
        LfsCargo.Stored.of(snapshot, repositories.store(), cache).writeInto(staging, progress);
        writeRefs(contents, staging);
        Files.writeString(staging.resolve("config"), CONFIG);
        Files.move(staging, target, StandardCopyOption.ATOMIC_MOVE);
      } finally {
        FileUtils.delete(staging.toFile(), FileUtils.RECURSIVE | FileUtils.SKIP_MISSING);
      }
    }
    return snapshot;
  }

  private static void writePacks(List<IndexedPack> packs, Path gitDir, Progress progress)
      throws IOException {
    Path folder = Files.createDirectories(gitDir.resolve("objects/pack"));
    for (int i = 0; i < packs.size(); i++) {
      IndexedPack pack = packs.get(i);
      String name = "pack-" + pack.pack().digest();
      try (OutputStream data = Files.newOutputStream(folder.resolve(name + ".pack"));
          OutputStream index = Files.newOutputStream(folder.resolve(name + ".idx"))) {
        pack.pack().writeTo(data);
        pack.index().writeTo(index);
      }
      progress.at("Writing packs", i + 1, packs.size());
    }
  }

  private static void writeRefs(Contents contents, Path gitDir) throws IOException {
    Files.createDirectories(gitDir.resolve("refs"));
    Files.write(gitDir.resolve("HEAD"), RefNames.toBytes("ref: " + contents.head() + "\n"));
    try (var out = new BufferedOutputStream(Files.newOutputStream(gitDir.resolve("packed-refs")))) {
      for (var ref : contents.refs().all().entrySet()) {
        out.write(RefNames.toBytes(ref.getValue().id() + " " + ref.getKey() + "\n"));
      }
    }
  }

  private static boolean isEmptyDirectory(Path path) throws IOException {
    return Files.isDirectory(path) && !FileUtils.hasFiles(path);
  }
}
