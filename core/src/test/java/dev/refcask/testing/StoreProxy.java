package dev.refcask.testing;

import dev.refcask.core.store.StoreLocation;
import dev.refcask.testing.Http.Request;
import dev.refcask.testing.Http.Response;
import java.io.BufferedInputStream;
import java.io.BufferedOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.net.URI;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.Predicate;
import javax.net.ServerSocketFactory;

/** A loopback proxy in front of an S3 server that counts, delays and breaks requests. */
public final class StoreProxy implements AutoCloseable {
  private static final int BACKLOG = 1024;

  private record Rule(Predicate<Request> matches, Fault fault) {}

  private final URI upstream;
  private final ServerSocket listener;
  private final List<Rule> rules = new CopyOnWriteArrayList<>();
  private final Map<String, LongAdder> counts = new ConcurrentHashMap<>();
  private final Set<Thread> connections = ConcurrentHashMap.newKeySet();
  private volatile Duration latency = Duration.ZERO;
  private volatile boolean away;

  public StoreProxy(S3Server server) {
    this(server.endpoint(), ServerSocketFactory.getDefault());
  }

  public StoreProxy(URI upstream, ServerSocketFactory sockets) {
    this.upstream = upstream;
    try {
      listener = sockets.createServerSocket(0, BACKLOG, InetAddress.getLoopbackAddress());
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    Thread.startVirtualThread(this::accept);
  }

  public URI endpoint() {
    return URI.create("http://127.0.0.1:" + listener.getLocalPort());
  }

  /** The same keys, reached through this proxy. */
  public StoreLocation.S3 inFrontOf(StoreLocation.S3 location) {
    return location.withEndpoint(endpoint().toString());
  }

  /** Rules nest: what one sends on meets the rules that were added after it. */
  public StoreProxy always(Predicate<Request> matches, Fault fault) {
    rules.add(new Rule(matches, fault));
    return this;
  }

  public StoreProxy times(long times, Predicate<Request> matches, Fault fault) {
    var left = new AtomicLong(times);
    return always(matches.and(_ -> left.getAndDecrement() > 0), fault);
  }

  public StoreProxy once(Predicate<Request> matches, Fault fault) {
    return times(1, matches, fault);
  }

  /** Adds this much to every request. */
  public StoreProxy latency(Duration added) {
    latency = added;
    return this;
  }

  /** Cuts every connection, and each new one. The port stays ours, so that we can come back. */
  public void goAway() {
    away = true;
    connections.forEach(Thread::interrupt);
  }

  public void comeBack() {
    away = false;
  }

  public long count(String method) {
    return counts.getOrDefault(method, new LongAdder()).sum();
  }

  public long count() {
    return counts.values().stream().mapToLong(LongAdder::sum).sum();
  }

  public void resetCounts() {
    counts.clear();
  }

  public void clearRules() {
    rules.clear();
  }

  @Override
  public void close() {
    try {
      listener.close();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    goAway();
  }

  private void accept() {
    try {
      while (true) {
        Socket client = listener.accept();
        Thread.startVirtualThread(() -> serve(client));
      }
    } catch (IOException _) {
      // Closed.
    }
  }

  private void serve(Socket client) {
    connections.add(Thread.currentThread());
    try (client;
        var store = new Link()) {
      client.setTcpNoDelay(true);
      var in = new BufferedInputStream(client.getInputStream());
      var out = new BufferedOutputStream(client.getOutputStream());
      while (!away) {
        Request request = Request.read(in);
        counts.computeIfAbsent(request.method(), _ -> new LongAdder()).increment();
        if (latency.isPositive()) {
          Thread.sleep(latency);
        }
        Response response = pass(request, List.copyOf(rules), store);
        response.write(out, request);
        store.finish(response);
      }
    } catch (IOException | InterruptedException _) {
      // One side hung up, or a fault wants the connection dropped.
    } finally {
      connections.remove(Thread.currentThread());
    }
  }

  private static Response pass(Request request, List<Rule> rules, Link store)
      throws IOException, InterruptedException {
    for (int i = 0; i < rules.size(); i++) {
      if (rules.get(i).matches().test(request)) {
        List<Rule> rest = rules.subList(i + 1, rules.size());
        return rules.get(i).fault().apply(request, next -> pass(next, rest, store));
      }
    }
    return store.send(request);
  }

  /** One client connection's own connection to the store. */
  private final class Link implements AutoCloseable {
    private Socket socket;
    private InputStream in;
    private OutputStream out;
    private Response unfinished;

    Response send(Request request) throws IOException {
      finish(null);
      if (socket == null) {
        socket = new Socket(upstream.getHost(), upstream.getPort());
        socket.setTcpNoDelay(true);
        in = new BufferedInputStream(socket.getInputStream());
        out = new BufferedOutputStream(socket.getOutputStream());
      }
      request.write(out);
      unfinished = Response.read(in, request);
      return unfinished;
    }

    /** Keeps the connection only if the store's reply was passed on whole. */
    @SuppressWarnings("ReferenceEquality")
    void finish(Response passedOn) throws IOException {
      if (unfinished != null
          && (unfinished != passedOn || "close".equals(unfinished.headers().get("Connection")))) {
        close();
      }
      unfinished = null;
    }

    @Override
    public void close() throws IOException {
      if (socket != null) {
        socket.close();
        socket = null;
      }
    }
  }
}
