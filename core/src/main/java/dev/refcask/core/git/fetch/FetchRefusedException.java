package dev.refcask.core.git.fetch;

/** A well-formed fetch that cannot be served. Git shows the message. */
final class FetchRefusedException extends RuntimeException {
  FetchRefusedException(String message) {
    super(message, null, false, false);
  }
}
