package dev.refcask.cli;

/** The flags are each well formed, but do not make a command together. */
final class UsageException extends RuntimeException {
  UsageException(String message) {
    super(message);
  }
}
