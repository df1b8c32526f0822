package dev.refcask.relay.events.socket;

import dev.refcask.relay.events.Bell;
import dev.refcask.relay.events.End;
import io.micronaut.http.HttpRequest;
import io.micronaut.websocket.CloseReason;
import java.time.Duration;
import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.BlockingQueue;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** One socket's thread. The event loop hands it messages, and it does all that may block. */
final class Client {
  private static final Logger LOG = LoggerFactory.getLogger(Client.class);
  private static final int MAX_UNANSWERED = 64;

  final Bell bell = new Bell();

  private final Outlet outlet;
  private final Duration keepAlive;
  private final Duration idleTimeout;
  private final BlockingQueue<String> inbox = new ArrayBlockingQueue<>(MAX_UNANSWERED);
  private volatile boolean ending;

  Client(Outlet outlet, Duration keepAlive, Duration idleTimeout) {
    this.outlet = outlet;
    this.keepAlive = keepAlive;
    this.idleTimeout = idleTimeout;
  }

  void receive(String message) {
    if (!inbox.offer(message) && !ending) {
      outlet.close(
          CloseReason.POLICY_VIOLATION, "over " + MAX_UNANSWERED + " messages await an answer");
      end();
    }
    bell.ring();
  }

  void end() {
    ending = true;
    bell.ring();
  }

  void run(Conversation conversation, HttpRequest<?> upgrade) {
    try (conversation) {
      conversation.begin(upgrade);
      converse(conversation);
    } catch (Outlet.ClosedException _) {
      outlet.session().close();
    } catch (RuntimeException e) {
      LOG.error("a Nostr connection failed", e);
      outlet.close(CloseReason.INTERNAL_ERROR, "internal error; the relay's log has the cause");
    }
  }

  private void converse(Conversation conversation) {
    long lastPing = System.nanoTime();
    long lastUse = lastPing;
    while (!ending) {
      // One at a time, so that a talkative client cannot put off the check of its access.
      String message = inbox.poll();
      if (message != null) {
        conversation.answer(message);
      }
      conversation.catchUp();
      long now = System.nanoTime();
      if (message != null || conversation.hasSubscriptions()) {
        lastUse = now;
      } else if (now - lastUse >= idleTimeout.toNanos()) {
        outlet.close(CloseReason.NORMAL, "idle, without a subscription");
        return;
      }
      if (now - lastPing >= keepAlive.toNanos()) {
        outlet.ping();
        lastPing = now;
      }
      if (inbox.isEmpty()) {
        bell.await(keepAlive);
      }
    }
    conversation.closeAll(End.DRAINING);
    outlet.close(CloseReason.GOING_AWAY, End.DRAINING.message());
  }
}
