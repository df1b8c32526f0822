package dev.refcask.core.maintenance;

import static dev.refcask.testing.GitHost.MAIN;
import static dev.refcask.testing.GitHost.REPO;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.refcask.core.access.Settings;
import dev.refcask.core.maintenance.collection.Collector;
import dev.refcask.core.maintenance.lifecycle.Creation;
import dev.refcask.core.maintenance.transfer.Exporter;
import dev.refcask.core.maintenance.transfer.Forker;
import dev.refcask.core.maintenance.transfer.Importer;
import dev.refcask.core.maintenance.transfer.Progress;
import dev.refcask.core.manifest.Keys;
import dev.refcask.core.manifest.RepoId;
import dev.refcask.core.publish.Outcome;
import dev.refcask.core.publish.Snapshot;
import dev.refcask.core.store.StoreException;
import dev.refcask.testing.FaultyStore;
import dev.refcask.testing.FaultyStore.Operation;
import dev.refcask.testing.Git;
import dev.refcask.testing.GitHost;
import dev.refcask.testing.RawCommit;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;

class TransferTest extends MaintenanceFixture {
  private static final RepoId COPY = new RepoId("other", "copy");
  private static final Creation CREATION = new Creation(COPY, Settings.DEFAULT, "test");
  private final RawCommit kept = RawCommit.of("kept");

  @Test
  void aForkOfExactPacksIsCopiedByTheStoreAndOutlivesItsSource() throws IOException {
    push(MAIN, kept);
    store.reset();

    Snapshot fork = fork().snapshot();

    assertThat(store.calls())
        .filteredOn(call -> call.key().endsWith(".pack"))
        .extracting(FaultyStore.Call::operation)
        .containsExactly(Operation.COPY);
    assertThat(fork.settings().tokens()).isEmpty();
    bucket.delete(keys(Keys.root(REPO)));
    assertThat(damage(COPY)).isEmpty();
    assertThat(storedObjects(COPY)).containsExactlyInAnyOrderElementsOf(kept.ids());
  }

  @Test
  void aForkGetsNoDiscardedHistory() throws IOException {
    push(MAIN, RawCommit.of("secret"));
    push(MAIN, kept);

    fork();

    assertThat(storedObjects(COPY)).containsExactlyInAnyOrderElementsOf(kept.ids());
    assertThat(fork().answer()).isFalse();
  }

  @Test
  void aForkSurvivesTheCollectionOfItsSourceMeanwhile() {
    push(MAIN, kept);
    beforeNext(Operation.COPY, "", () -> bucket.delete(keys(Keys.data(REPO))));

    fork();

    assertThat(damage(COPY)).isEmpty();
  }

  @Test
  void whatAForkThatDiedHadUploadedIsCollected() {
    push(MAIN, kept);
    beforeNextSwap(
        () -> {
          throw new StoreException("pointer", "killed");
        });
    assertThatThrownBy(this::fork).hasMessageContaining("killed");
    assertThat(keys(Keys.data(COPY))).isNotEmpty();

    skipDays(1);
    collectorOf(host).collect(new Collector.Request(COPY, null, false, "test"));

    assertThat(keys(Keys.data(COPY))).isEmpty();
    assertThat(fork().answer()).isTrue();
  }

  @Test
  void anImportAndAnExportKeepRefsTagsAndHead() throws IOException {
    Git source = source();
    source.ok("tag", "-a", "-m", "one", "v1");
    source.ok("tag", "blob", "HEAD:file");
    source.ok("checkout", "-b", "größer/trunk");
    source.commit("file", "three");

    assertThat(importFrom(source).answer()).isTrue();
    Path bare = Files.createDirectory(temp.resolve("out.git"));
    GitHost cold = coldHost();
    new Exporter(cold.repositories, cold.cache).export(COPY, bare, Progress.NONE);

    Git.in(bare).ok("fsck", "--strict");
    assertThat(Git.in(bare).ok("ls-remote", "--symref", "."))
        .isEqualTo(source.ok("ls-remote", "--symref", "."));
    assertThat(damage(COPY)).isEmpty();
    assertThatThrownBy(
            () -> new Exporter(cold.repositories, cold.cache).export(COPY, bare, Progress.NONE))
        .hasMessageContaining("not empty");
  }

  @Test
  void anImportCanBeRunAgainButOverwritesNothing() throws IOException {
    Git source = source();
    importFrom(source);

    assertThat(importFrom(source).answer()).isFalse();
    source.commit("file", "three");
    assertThatThrownBy(() -> importFrom(source)).hasMessageContaining("with other refs");
  }

  @Test
  void whatAPushWouldRefuseAnImportRefuses() {
    Git source = source();
    Git shallow =
        source.cloneInto(
            temp.resolve("shallow"), source.directory().toUri().toString(), "--depth=1");
    source.ok("init", "--object-format=sha256", temp.resolve("sha256").toString());
    source.commit(".gitmodules", "[submodule \"../up\"]\n\tpath = a\n");

    assertThatThrownBy(() -> importFrom(shallow)).hasMessageContaining("shallow");
    assertThatThrownBy(() -> importFrom(Git.in(temp.resolve("sha256"))))
        .hasMessageContaining("SHA-256");
    assertThatThrownBy(() -> importFrom(source)).hasMessageContaining(".gitmodules");
    assertThatThrownBy(() -> importFrom(Git.in(temp))).hasMessageContaining("not a git repository");
    assertThat(keys(Keys.root(COPY))).isEmpty();
  }

  private Git source() {
    Git source = Git.init(temp.resolve("source"));
    source.commit("file", "one");
    source.commit("file", "two");
    return source;
  }

  private Outcome.Done<Boolean> importFrom(Git source) throws IOException {
    return new Importer(host.repositories, lifecycle, host.cache)
        .importFrom(source.directory(), CREATION, Progress.NONE);
  }

  private Outcome.Done<Boolean> fork() {
    return new Forker(host.repositories, lifecycle, host.cache)
        .fork(REPO, _ -> {}, CREATION)
        .orThrow();
  }
}
