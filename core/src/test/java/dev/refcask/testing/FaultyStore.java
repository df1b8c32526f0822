package dev.refcask.testing;

import dev.refcask.core.store.ObjectStore;
import dev.refcask.core.store.Payload;
import dev.refcask.core.store.WriteOutcome;
import java.io.InputStream;
import java.util.Collection;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Supplier;
import java.util.stream.Stream;

/**
 * Passes calls to another store, with hooks before and after each. A hook may block, throw, or end
 * a conditional write with {@link #answer}: before the call nothing is written, and after it the
 * write has happened and only its reply is lost. Subclass it to bend a result.
 */
public class FaultyStore implements ObjectStore {

  public enum Operation {
    GET,
    OPEN,
    HEAD,
    CREATE,
    REPLACE,
    PUT,
    COPY,
    LIST,
    FOLDERS,
    DELETE
  }

  /** The key is a listing's prefix, a copy's target, or one of the keys of a delete. */
  public record Call(Operation operation, String key) {
    public boolean isConditionalWrite() {
      return operation == Operation.CREATE || operation == Operation.REPLACE;
    }
  }

  public interface Hook {
    void on(Call call) throws Exception;
  }

  private static final class Answer extends RuntimeException {
    private final transient WriteOutcome outcome;

    Answer(WriteOutcome outcome) {
      super("only a conditional write can be answered");
      this.outcome = outcome;
    }
  }

  private final ObjectStore store;
  private final List<Hook> before = new CopyOnWriteArrayList<>();
  private final List<Hook> after = new CopyOnWriteArrayList<>();
  private final Queue<Call> calls = new ConcurrentLinkedQueue<>();

  public FaultyStore(ObjectStore store) {
    this.store = store;
  }

  /** From a hook, makes the present conditional write return this outcome. */
  @SuppressWarnings("DoNotCallSuggester")
  public static void answer(WriteOutcome outcome) {
    throw new Answer(outcome);
  }

  public FaultyStore before(Hook hook) {
    before.add(hook);
    return this;
  }

  public FaultyStore after(Hook hook) {
    after.add(hook);
    return this;
  }

  /** Removes all hooks and forgets the calls so far. */
  public void reset() {
    before.clear();
    after.clear();
    calls.clear();
  }

  public List<Call> calls() {
    return List.copyOf(calls);
  }

  @Override
  public Optional<Stored> get(String key) {
    return call(Operation.GET, key, () -> store.get(key));
  }

  @Override
  public Optional<InputStream> open(String key) {
    return call(Operation.OPEN, key, () -> store.open(key));
  }

  @Override
  public Optional<Entry> head(String key) {
    return call(Operation.HEAD, key, () -> store.head(key));
  }

  @Override
  public WriteOutcome create(String key, Payload payload) {
    return write(Operation.CREATE, key, () -> store.create(key, payload));
  }

  @Override
  public OptionalLong multipartThreshold() {
    return store.multipartThreshold();
  }

  @Override
  public WriteOutcome replace(String key, byte[] bytes, String etag) {
    return write(Operation.REPLACE, key, () -> store.replace(key, bytes, etag));
  }

  @Override
  public void put(String key, byte[] bytes) {
    run(Operation.PUT, key, () -> store.put(key, bytes));
  }

  @Override
  public void copy(String fromKey, String toKey) {
    run(Operation.COPY, toKey, () -> store.copy(fromKey, toKey));
  }

  @Override
  public Stream<Entry> list(String prefix, String after) {
    return call(Operation.LIST, prefix, () -> store.list(prefix, after));
  }

  @Override
  public List<String> folders(String prefix) {
    return call(Operation.FOLDERS, prefix, () -> store.folders(prefix));
  }

  /** Key by key, since a batch is not atomic and a test may want to stop in the middle. */
  @Override
  public void delete(Collection<String> keys) {
    keys.forEach(key -> run(Operation.DELETE, key, () -> store.delete(List.of(key))));
  }

  @Override
  public void close() {
    store.close();
  }

  private WriteOutcome write(Operation operation, String key, Supplier<WriteOutcome> write) {
    try {
      return call(operation, key, write);
    } catch (Answer answer) {
      return answer.outcome;
    }
  }

  private void run(Operation operation, String key, Runnable action) {
    call(
        operation,
        key,
        () -> {
          action.run();
          return null;
        });
  }

  private <T> T call(Operation operation, String key, Supplier<T> action) {
    var call = new Call(operation, key);
    calls.add(call);
    fire(before, call);
    T result = action.get();
    fire(after, call);
    return result;
  }

  private static void fire(List<Hook> hooks, Call call) {
    for (Hook hook : hooks) {
      try {
        hook.on(call);
      } catch (RuntimeException e) {
        throw e;
      } catch (Exception e) {
        throw new IllegalStateException("the hook failed on " + call, e);
      }
    }
  }
}
