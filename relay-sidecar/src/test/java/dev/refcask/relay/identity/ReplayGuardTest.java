package dev.refcask.relay.identity;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.refcask.core.manifest.Pointer;
import dev.refcask.core.publish.Environment;
import dev.refcask.core.store.ObjectStore;
import dev.refcask.core.store.StoreException;
import dev.refcask.core.store.WriteOutcome;
import dev.refcask.relay.nostr.HttpAuth;
import dev.refcask.relay.nostr.NostrEvent;
import dev.refcask.relay.nostr.NostrKey;
import dev.refcask.testing.FaultyStore;
import dev.refcask.testing.MemoryObjectStore;
import java.time.Instant;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.api.Test;

class ReplayGuardTest {
  private final ObjectStore memory = new MemoryObjectStore();
  private final FaultyStore store = new FaultyStore(memory);
  private final ReplayGuard guard = new ReplayGuard(store, Environment.system());
  private final long now = Instant.now().getEpochSecond();
  private final NostrEvent event =
      NostrKey.parse("1".repeat(64)).sign(now, HttpAuth.KIND, List.of(), "");

  @Test
  void aStoreThatFailsLetsNoEventThrough() {
    store.before(
        call -> {
          throw new StoreException(call.key(), "down");
        });

    assertThatThrownBy(() -> guard.spend(event)).hasMessageContaining("unavailable");
  }

  @Test
  void aMarkerWhoseWriteWasNotConfirmedLetsNoEventThrough() {
    var first = new AtomicBoolean(true);
    store.after(
        _ -> {
          if (first.getAndSet(false)) {
            FaultyStore.answer(new WriteOutcome.Unknown("reset"));
          }
        });

    assertThatThrownBy(() -> guard.spend(event)).hasMessageContaining("unavailable");
  }

  @Test
  void aBusyStoreIsAskedAgainAndIsNotTakenForAReplay() {
    var first = new AtomicBoolean(true);
    store.before(
        _ -> {
          if (first.getAndSet(false)) {
            FaultyStore.answer(new WriteOutcome.SendAgain("409"));
          }
        });

    guard.spend(event);

    assertThatThrownBy(() -> guard.spend(event)).hasMessageContaining("replay detected");
  }

  @Test
  void deadMarkersAreSweptAndLiveOnesStay() {
    String dead = ReplayGuard.PREFIX + Pointer.padded(now - 1) + "-" + "a".repeat(64);
    memory.put(dead, new byte[0]);

    guard.spend(event);

    await().until(() -> memory.head(dead).isEmpty());
    assertThat(memory.list(ReplayGuard.PREFIX).map(ObjectStore.Entry::key))
        .containsExactly(
            ReplayGuard.PREFIX
                + Pointer.padded(now + ReplayGuard.KEPT.toSeconds())
                + "-"
                + event.id());
  }
}
