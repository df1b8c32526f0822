package dev.refcask.cli;

import dev.refcask.core.git.objects.PackCache;
import dev.refcask.core.maintenance.Compactor;
import dev.refcask.core.manifest.Manifest;
import java.io.IOException;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

@Command(
    name = "compact",
    description = {
      "Repack a repository into one pack with a bitmap.",
      "Relays compact by themselves; this is safe beside them."
    })
@SuppressWarnings("NullAway.Init") // Picocli sets the fields.
final class RepoCompactCommand extends RepoSubcommand {
  @Mixin CacheOptions cache;

  @Override
  void run() throws IOException {
    store.write(
        repositories -> {
          Manifest before = repositories.read(repo).requireLive().manifest();
          try (CacheOptions.Folder folder = cache.scratch();
              var packs = new PackCache(repositories, folder.path(), cache.size.bytes())) {
            var done = new Compactor(repositories, packs).repack(repo, actor()).orThrow();
            out()
                .printf("%s: %s, was %s%n", repo, packs(done.snapshot().manifest()), packs(before));
          }
        });
  }

  private static String packs(Manifest manifest) {
    int count = manifest.packs().size();
    return "%s in %d %s"
        .formatted(new ByteSize(manifest.packBytes()), count, count == 1 ? "pack" : "packs");
  }
}
