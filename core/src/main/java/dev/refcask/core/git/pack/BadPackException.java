package dev.refcask.core.git.pack;

import dev.refcask.core.git.ClaimedIds;
import dev.refcask.core.git.Limits;
import org.eclipse.jgit.lib.ObjectId;

/** A pack is refused. The message is for the person who pushed it. */
public final class BadPackException extends RuntimeException {
  public BadPackException(String reason) {
    super(reason);
  }

  static void checkClaim(ClaimedIds claimed, ObjectId id) {
    if (!claimed.admit(id)) {
      throw new BadPackException("corrupt pack: " + ClaimedIds.REFUSAL);
    }
  }

  static void checkLimit(String name, long value, long limit) {
    if (value > limit) {
      throw new BadPackException(Limits.exceeded(name, limit));
    }
  }
}
