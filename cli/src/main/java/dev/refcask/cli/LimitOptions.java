package dev.refcask.cli;

import dev.refcask.core.git.Limits;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The limits that are policy. The others guard memory, and follow the heap. */
final class LimitOptions {
  @Option(
      names = "--max-pack-size",
      paramLabel = "SIZE",
      description = "The largest pack of one push. Default: 32Gi.")
  @Nullable ByteSize pack;

  @Option(
      names = "--max-repository-size",
      paramLabel = "SIZE",
      description = "Refuse a push that takes a repository's packs past this. Default: 256Gi.")
  @Nullable ByteSize repository;

  Limits limits() {
    return Limits.DEFAULT.withSizes(
        pack == null ? Limits.DEFAULT.maxPackBytes() : pack.bytes(),
        repository == null ? Limits.DEFAULT.maxRepositoryBytes() : repository.bytes());
  }
}
