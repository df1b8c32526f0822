package dev.refcask.e2e;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.refcask.testing.Command;
import dev.refcask.testing.Git;
import dev.refcask.testing.Http;
import dev.refcask.testing.S3Server;
import dev.refcask.testing.StoreProxy;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Map;
import java.util.function.Predicate;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** A relay that is killed in the middle of a push tells its client nothing, and breaks nothing. */
class KilledRelayTest {
  private static final String MAIN = "refs/heads/main";

  /** The relay dies as this request leaves it. */
  enum Moment {
    READING_THE_POINTER(StoreRequests.POINTER_READ, false),
    PACK_NOT_STORED(StoreRequests.PACK_UPLOAD, false),
    MANIFEST_NOT_STORED(StoreRequests.MANIFEST_UPLOAD, false),
    ALL_STORED_BUT_NOT_SWAPPED(StoreRequests.SWAP, false),
    SWAPPED_BUT_NOT_REPORTED(StoreRequests.SWAP, true);

    @SuppressWarnings("ImmutableEnumChecker") // A pure function.
    final Predicate<Http.Request> request;

    final boolean reachesTheStore;

    Moment(Predicate<Http.Request> request, boolean reachesTheStore) {
      this.request = request;
      this.reachesTheStore = reachesTheStore;
    }
  }

  @ParameterizedTest
  @EnumSource
  void theRepositoryIsWholeAndThePushCanBeRepeated(Moment moment, @TempDir Path folder) {
    TestRepo repo = TestStore.shared().newRepo();
    TestRelay survivor = LocalRelay.shared();
    Git git = Git.init(folder.resolve("work"));
    String before = git.commit("file", "before");
    git.ok("push", survivor.remote(repo), "main");
    String after = git.commit("file", "after");

    try (var proxy = new StoreProxy(S3Server.shared());
        var victim = RelayProcess.start(proxy.inFrontOf(TestStore.shared().location()))) {
      proxy.once(
          moment.request,
          (request, store) -> {
            if (moment.reachesTheStore) {
              store.send(request);
            }
            victim.kill();
            throw new IOException("nobody is left to answer");
          });
      Command.Result push = git.run("push", victim.remote(repo), "main");

      assertThat(push.succeeded()).isFalse();
      assertThat(push.stderr()).doesNotContain("rejected", "-> main");
      await().until(() -> !victim.process().isAlive());
    }

    assertThat(Histories.refs(Histories.checkedMirror(survivor.remote(repo), folder)))
        .isEqualTo(Map.of(MAIN, moment.reachesTheStore ? after : before));
    git.ok("push", survivor.remote(repo), "main");
    assertThat(repo.refs()).isEqualTo(Map.of(MAIN, after));
  }
}
