package dev.refcask.core.git.objects;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import dev.refcask.core.git.pack.IndexedPack;
import dev.refcask.core.manifest.Digest;
import java.io.IOException;
import java.time.Duration;
import org.eclipse.jgit.internal.storage.dfs.DfsPackFile;
import org.eclipse.jgit.internal.storage.dfs.DfsReader;
import org.eclipse.jgit.internal.storage.file.PackIndex;
import org.eclipse.jgit.internal.storage.file.PackReverseIndex;
import org.eclipse.jgit.internal.storage.file.PackReverseIndexFactory;
import org.jspecify.annotations.Nullable;

/**
 * A pack's indexes in memory. JGit's own cache counts only an index's entries, not its fixed
 * kilobytes, so a stream of tiny packs would overrun its bound many times over.
 */
final class ParsedIndexes implements DfsPackFile.IndexFactory.PackIndexes {
  private static final int FIXED_BYTES = 6 << 10;
  private static final int BYTES_PER_OBJECT = 48;

  private static final class Parsed {
    @Nullable PackIndex index;
    @Nullable PackReverseIndex reverse;
    final long objects;

    Parsed(long objects) {
      this.objects = objects;
    }
  }

  /** Keyed by the index's own digest: whoever asks holds those very bytes. */
  private static final Cache<Digest, Parsed> CACHE =
      Caffeine.newBuilder()
          .maximumWeight(Math.min(Runtime.getRuntime().maxMemory() / 8, 2L << 30))
          .weigher(
              (Digest _, Parsed parsed) ->
                  Math.clamp(FIXED_BYTES + BYTES_PER_OBJECT * parsed.objects, 0, Integer.MAX_VALUE))
          .expireAfterAccess(Duration.ofMinutes(1))
          .executor(Runnable::run)
          .build();

  private final IndexedPack pack;

  ParsedIndexes(IndexedPack pack) {
    this.pack = pack;
  }

  @Override
  public PackIndex index(DfsReader reader) throws IOException {
    Parsed parsed = parsed();
    synchronized (parsed) {
      if (parsed.index == null) {
        parsed.index = pack.readIndex();
      }
      return parsed.index;
    }
  }

  @Override
  public PackReverseIndex reverseIndex(DfsReader reader, PackIndex index) {
    Parsed parsed = parsed();
    synchronized (parsed) {
      if (parsed.reverse == null) {
        parsed.reverse = PackReverseIndexFactory.computeFromIndex(index);
      }
      return parsed.reverse;
    }
  }

  private Parsed parsed() {
    return CACHE.get(pack.index().digest(), _ -> new Parsed(pack.objects()));
  }
}
