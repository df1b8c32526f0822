package dev.refcask.core.git;

import static java.util.Objects.requireNonNull;

import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicIntegerArray;
import java.util.concurrent.atomic.AtomicReference;
import org.eclipse.jgit.lib.AnyObjectId;
import org.jspecify.annotations.Nullable;

/**
 * Watches the ids that a client merely names. JGit's hash code of an id is four of its bytes, so
 * ids that were made up to share them would make every hash table quadratic. Real ids are evenly
 * spread.
 */
public final class ClaimedIds {
  public static final String REFUSAL = "too many object ids look alike to be real";

  private static final int BUCKET_BITS = 12;
  private static final int SLACK = 256;

  private final AtomicInteger total = new AtomicInteger();
  private final AtomicReference<@Nullable AtomicIntegerArray> buckets = new AtomicReference<>();

  /** Call once for each distinct id. False once they are too uneven to be hashes. Thread-safe. */
  public boolean admit(AnyObjectId id) {
    int count = total.incrementAndGet();
    if (count < SLACK) {
      return true;
    }
    AtomicIntegerArray counts =
        requireNonNull(
            buckets.updateAndGet(
                made -> made != null ? made : new AtomicIntegerArray(1 << BUCKET_BITS)));
    return counts.incrementAndGet(id.hashCode() >>> (Integer.SIZE - BUCKET_BITS))
        < SLACK + 2 * (count >> BUCKET_BITS);
  }
}
