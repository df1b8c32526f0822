package dev.refcask.e2e;

import dev.refcask.testing.Http;
import java.util.function.Predicate;

/** Picks out the steps of a push among the requests that pass a {@link StoreProxy}. */
public final class StoreRequests {
  public static final Predicate<Http.Request> POINTER_READ = to("GET", "/pointer");
  public static final Predicate<Http.Request> PACK_UPLOAD = to("PUT", ".pack");
  public static final Predicate<Http.Request> MANIFEST_UPLOAD = to("PUT", "/manifests/");
  public static final Predicate<Http.Request> SWAP = to("PUT", "/pointer");

  /** SeaweedFS makes overlapping writes to one key sleep for seconds; see {@link Fault#inTurn}. */
  public static final Predicate<Http.Request> CONTENDED_WRITE = SWAP.or(to("PUT", "/yield"));

  private StoreRequests() {}

  private static Predicate<Http.Request> to(String method, String partOfKey) {
    return request -> request.is(method) && request.target().contains(partOfKey);
  }
}
