package dev.refcask.relay.events.sse;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.refcask.core.git.Reply;
import dev.refcask.core.manifest.Change;
import dev.refcask.core.manifest.Digest;
import dev.refcask.core.manifest.Json;
import dev.refcask.core.manifest.RepoId;
import dev.refcask.relay.events.Bell;
import dev.refcask.relay.events.End;
import dev.refcask.relay.events.Follower;
import dev.refcask.relay.events.Publication;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;

/** Writes what one follower hears, in the format of {@code text/event-stream}. */
final class EventStream implements Reply.Streamed {
  private final RepoId repo;
  private final Follower follower;
  private final Bell bell;
  private final Duration keepAlive;
  private long lastWriteNanos;

  private record Ready(RepoId repository, long after) {}

  private record Changed(
      RepoId repository,
      long sequence,
      Digest manifest,
      Instant time,
      String head,
      List<Change> changes) {}

  private record Ended(String reason, String message) {}

  EventStream(RepoId repo, Follower follower, Bell bell, Duration keepAlive) {
    this.repo = repo;
    this.follower = follower;
    this.bell = bell;
    this.keepAlive = keepAlive;
  }

  @Override
  public void writeTo(OutputStream out) throws IOException {
    try {
      send(out, follower.position(), "ready", new Ready(repo, follower.position()));
      End end = follow(out);
      send(out, follower.position(), "end", new Ended(reason(end), end.message()));
    } catch (UncheckedIOException e) {
      throw e.getCause();
    }
  }

  private End follow(OutputStream out) {
    while (true) {
      Optional<End> end = follower.catchUp(publication -> tell(out, publication));
      if (end.isPresent()) {
        return end.get();
      }
      if (System.nanoTime() - lastWriteNanos >= keepAlive.toNanos()) {
        // An id alone fires no event. It moves the client past publications that changed no ref.
        write(out, ": keep-alive\nid: " + follower.position() + "\n\n");
      }
      bell.await(keepAlive);
    }
  }

  private void tell(OutputStream out, Publication publication) {
    List<Change> changes =
        publication.refChanges().stream()
            .map(change -> new Change(change.actor(), change.kind(), Publication.refEdits(change)))
            .toList();
    if (!changes.isEmpty()) {
      var changed =
          new Changed(
              repo,
              publication.sequence(),
              publication.pointer().digest(),
              publication.time(),
              publication.head(),
              changes);
      send(out, publication.sequence(), "change", changed);
    }
  }

  private static String reason(End end) {
    return switch (end) {
      case End.Refused _ -> "refused";
      case End.Gap _ -> "gap";
      case End.Unavailable _ -> "unavailable";
    };
  }

  /** JSON escapes line breaks, so no text of a user's can start a field. */
  private void send(OutputStream out, long id, String type, Record data) {
    String json = new String(Json.encode(data), UTF_8);
    write(out, "id: " + id + "\nevent: " + type + "\ndata: " + json + "\n\n");
  }

  private void write(OutputStream out, String block) {
    try {
      out.write(block.getBytes(UTF_8));
      out.flush();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    lastWriteNanos = System.nanoTime();
  }

  @Override
  public void close() {
    follower.close();
  }
}
