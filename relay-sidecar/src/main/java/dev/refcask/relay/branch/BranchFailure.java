package dev.refcask.relay.branch;

import dev.refcask.core.manifest.Digest;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** Why a call of the default-branch API did not succeed, in the terms of Buzz's command line. */
public final class BranchFailure extends Exception {

  public enum Kind {
    USER_ERROR(1),
    NOT_FOUND(1),
    NETWORK_ERROR(2),
    RELAY_ERROR(2),
    /** The change was sent, and may have landed or may yet land. */
    DELIVERY_UNKNOWN(2),
    AUTH_ERROR(3),
    OTHER(4),
    CONFLICT(5);

    private final int exitCode;

    Kind(int exitCode) {
      this.exitCode = exitCode;
    }

    public int exitCode() {
      return exitCode;
    }
  }

  private final Kind kind;
  private final transient @Nullable Digest expectedManifest;

  public BranchFailure(Kind kind, String message) {
    this(kind, message, null);
  }

  private BranchFailure(Kind kind, String message, @Nullable Digest expectedManifest) {
    super(message);
    this.kind = kind;
    this.expectedManifest = expectedManifest;
  }

  static BranchFailure deliveryUnknown(String cause, Digest expected) {
    return new BranchFailure(
        Kind.DELIVERY_UNKNOWN,
        ("the change may or may not have landed (%s). Read the state first; to send it again"
                + " without overriding a later decision, give --expected-manifest %s")
            .formatted(cause, expected),
        expected);
  }

  public Kind kind() {
    return kind;
  }

  /** The fields that a script reads. */
  public Map<String, Object> report() {
    var report = new TreeMap<String, Object>();
    report.put("error", kind.name().toLowerCase(Locale.ROOT));
    report.put("message", String.valueOf(getMessage()));
    report.put("retryable", kind == Kind.NETWORK_ERROR || kind == Kind.RELAY_ERROR);
    if (expectedManifest != null) {
      report.put("expected_manifest", expectedManifest);
    }
    return report;
  }
}
