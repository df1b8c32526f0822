package dev.refcask.conformance;

import static dev.refcask.conformance.Trial.bytes;

import dev.refcask.core.store.ObjectStore;

/** What the conditional writes must do for one writer. */
final class SequentialChecks {
  private static final byte[] FIRST = bytes("first");
  private static final byte[] SECOND = bytes("second");
  private static final byte[] THIRD = bytes("third");

  private SequentialChecks() {}

  /** Goes first and only reads, because some stores create a missing bucket on a write. */
  static void missingKey(Trial trial) {
    String key = trial.folder() + "key";
    trial.expect(
        trial.store().get(key).isEmpty() && trial.store().head(key).isEmpty(),
        "a key that was never written to be absent",
        "an object");
  }

  static void create(Trial trial) {
    trial.seed(trial.key("key"), FIRST);
  }

  static void duplicateCreate(Trial trial) {
    String key = trial.key("key");
    trial.seed(key, FIRST);
    trial.expectRefused(
        "If-None-Match: * on an existing key", trial.create(key, SECOND), key, SECOND);
    trial.expectBody(key, FIRST);
  }

  static void etagAgreement(Trial trial) {
    String key = trial.key("key");
    String written = trial.expectWritten("a write to a new key", trial.create(key, FIRST));
    String read = trial.expectBody(key, FIRST).etag();
    String head = trial.store().head(key).map(ObjectStore.Entry::etag).orElse("no such key");
    trial.expectEqual("HEAD's ETag, like GET's,", read, head);
    trial.expectEqual("PUT's ETag, like GET's,", read, written);
  }

  static void currentIfMatch(Trial trial) {
    String key = trial.key("key");
    String etag = trial.seed(key, FIRST);
    trial.expectWritten("If-Match with the current ETag", trial.replace(key, SECOND, etag));
  }

  static void staleIfMatch(Trial trial) {
    String key = trial.key("key");
    String stale = trial.seed(key, FIRST);
    trial.expectWritten("If-Match with the current ETag", trial.replace(key, SECOND, stale));
    trial.expectRefused("If-Match with a stale ETag", trial.replace(key, THIRD, stale), key, THIRD);
  }

  static void ifMatchMissingKey(Trial trial) {
    String etag = trial.seed(trial.key("other"), FIRST);
    String key = trial.key("key");
    trial.expectRefused("If-Match on a missing key", trial.replace(key, SECOND, etag), key, SECOND);
  }

  /** Each write follows a read, which a cache in front of the store would have kept. */
  static void readAfterWrite(Trial trial) {
    String key = trial.key("key");
    trial.expect(trial.store().get(key).isEmpty(), "a new key to be absent", "an object");
    String etag = trial.seed(key, FIRST);
    String next =
        trial.expectWritten("If-Match with the current ETag", trial.replace(key, SECOND, etag));
    trial.expectEqual("the ETag after a write", next, trial.expectBody(key, SECOND).etag());
  }
}
