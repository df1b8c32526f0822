package dev.refcask.cli;

import static java.util.Objects.requireNonNullElse;

import dev.refcask.core.manifest.Manifest;
import picocli.CommandLine.IVersionProvider;

final class Version implements IVersionProvider {
  @Override
  public String[] getVersion() {
    String version = Version.class.getPackage().getImplementationVersion();
    return new String[] {
      "refcask %s (storage format %d)"
          .formatted(requireNonNullElse(version, "unpackaged"), Manifest.VERSION)
    };
  }
}
