package dev.refcask.testing;

import dev.refcask.testing.Http.Request;
import dev.refcask.testing.Http.Response;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.util.concurrent.CountDownLatch;

/** What a {@link StoreProxy} does with a request. Throwing IOException drops the connection. */
public interface Fault {

  interface Upstream {
    Response send(Request request) throws IOException, InterruptedException;
  }

  Response apply(Request request, Upstream store) throws IOException, InterruptedException;

  /** Answers with the error that S3 gives this status. The store sees nothing. */
  static Fault answer(int status) {
    return answer(
        status,
        switch (status) {
          case 403 -> "AccessDenied";
          case 409 -> "ConditionalRequestConflict";
          case 412 -> "PreconditionFailed";
          case 429 -> "TooManyRequests";
          case 501 -> "NotImplemented";
          case 503 -> "SlowDown";
          default -> "InternalError";
        });
  }

  static Fault answer(int status, String code) {
    return (_, _) -> Response.error(status, code);
  }

  /** The store carries the request out, and the client gets this error all the same. */
  static Fault answerAfter(int status) {
    return (request, store) -> {
      store.send(request);
      return answer(status).apply(request, store);
    };
  }

  /** Drops the connection. The store sees nothing. */
  static Fault dropBefore() {
    return (_, _) -> {
      throw new IOException("dropped");
    };
  }

  /** The store carries the request out, and its reply is lost. */
  static Fault dropAfter() {
    return (request, store) -> {
      store.send(request);
      throw new IOException("dropped");
    };
  }

  /** Drops the connection halfway through the reply's body. */
  static Fault cutBody() {
    return (request, store) -> {
      Response whole = store.send(request);
      var half = new ByteArrayInputStream(whole.body().readNBytes((int) (whole.length() / 2)));
      return new Response(whole.status(), whole.headers(), half, whole.length());
    };
  }

  /** Passes requests on one by one, since SeaweedFS puts writers that collide to sleep for long. */
  static Fault inTurn() {
    Object turn = new Object();
    return (request, store) -> {
      synchronized (turn) {
        return store.send(request);
      }
    };
  }

  /** Keeps requests from the store until released, even if their client has gone by then. */
  final class Hold implements Fault {
    private final CountDownLatch arrived = new CountDownLatch(1);
    private final CountDownLatch released = new CountDownLatch(1);
    private final CountDownLatch answered = new CountDownLatch(1);

    @Override
    public Response apply(Request request, Upstream store)
        throws IOException, InterruptedException {
      arrived.countDown();
      released.await();
      try {
        return store.send(request);
      } finally {
        answered.countDown();
      }
    }

    public void awaitArrival() throws InterruptedException {
      arrived.await();
    }

    /** Returns once the store has answered a held request, if there is one. */
    public void release() throws InterruptedException {
      released.countDown();
      if (arrived.getCount() == 0) {
        answered.await();
      }
    }
  }
}
