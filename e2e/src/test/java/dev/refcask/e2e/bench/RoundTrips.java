package dev.refcask.e2e.bench;

import dev.refcask.testing.Fault;
import dev.refcask.testing.Http.Request;
import dev.refcask.testing.Http.Response;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;

/** Delays each store request, and tells which requests of an operation waited for one another. */
final class RoundTrips implements Fault {
  /** The rounds are the longest series of requests of which no two overlap. */
  record Count(int requests, int rounds) {}

  private record Trip(long start, long end) {}

  private final Duration latency;
  private final Queue<Trip> trips = new ConcurrentLinkedQueue<>();

  RoundTrips(Duration latency) {
    this.latency = latency;
  }

  @Override
  public Response apply(Request request, Upstream store) throws IOException, InterruptedException {
    long start = System.nanoTime();
    Thread.sleep(latency);
    Response response = store.send(request);
    trips.add(new Trip(start, System.nanoTime()));
    return response;
  }

  Count during(Timings.Action operation) throws IOException {
    trips.clear();
    operation.run();
    List<Trip> seen = new ArrayList<>(trips);
    seen.sort(Comparator.comparingLong(Trip::end));
    int rounds = 0;
    long lastEnd = Long.MIN_VALUE;
    for (Trip trip : seen) {
      if (trip.start() > lastEnd) {
        rounds++;
        lastEnd = trip.end();
      }
    }
    return new Count(seen.size(), rounds);
  }
}
