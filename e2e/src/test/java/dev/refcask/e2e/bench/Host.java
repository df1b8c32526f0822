package dev.refcask.e2e.bench;

import java.io.IOException;

/** A git server under measurement. */
interface Host extends AutoCloseable {
  Row.Column column();

  /** An empty repository under a new name. */
  Remote create() throws IOException;

  /** Brings a repository into its best state for serving. */
  void compact(Remote remote);

  /** A new, compacted repository that holds the history. */
  default Remote load(History history) throws IOException {
    Remote remote = create();
    history.pushTo(remote);
    compact(remote);
    return remote;
  }

  @Override
  void close();
}
