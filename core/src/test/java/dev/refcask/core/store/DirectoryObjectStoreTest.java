package dev.refcask.core.store;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.refcask.testing.Command;
import dev.refcask.testing.Tools;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.util.List;
import java.util.stream.Gatherers;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class DirectoryObjectStoreTest extends ObjectStoreContract {
  @TempDir Path temp;

  @Override
  ObjectStore newStore() {
    return new DirectoryObjectStore(root());
  }

  private Path root() {
    return temp.resolve("new/store");
  }

  @Test
  void aKeyIsThePathOfAFileWithItsBytes() {
    create("repos/a/b/pointer", "body");

    assertThat(root().resolve("repos/a/b/pointer")).hasContent("body");
    assertThat(store.get("repos/a")).isEmpty();
    assertThat(store.open("repos/a")).isEmpty();
  }

  @Test
  void keysSortAsWholeStringsAndNotFolderByFolder() {
    List.of("a/1", "a-b/1", "a0").forEach(key -> create(key, key));

    assertThat(keys("", "")).containsExactly("a-b/1", "a/1", "a0");
  }

  @ParameterizedTest
  @ValueSource(strings = {"", "../x", "a/../../x", "a//b", "a/", "a\\b", ".refcask/lock"})
  void noKeyLeavesTheRootOrReachesTheLock(String key) {
    assertThatIllegalArgumentException().isThrownBy(() -> store.put(key, bytes("x")));
    assertThatIllegalArgumentException().isThrownBy(() -> store.get(key));
    assertThatIllegalArgumentException().isThrownBy(() -> store.delete(List.of(key)));
  }

  @Test
  void neitherAnAbsoluteKeyNorAListingLeavesTheRoot() {
    assertThatIllegalArgumentException().isThrownBy(() -> store.get(temp + "/x"));
    assertThatIllegalArgumentException().isThrownBy(() -> store.list("../"));
    assertThatIllegalArgumentException().isThrownBy(() -> store.folders(".."));
  }

  @Test
  void aRootThatIsGoneIsAFailureAndNotAnEmptyStore() throws IOException {
    Tools.deleteTree(root());
    Files.createDirectory(root());

    assertThatThrownBy(() -> store.get("key")).hasMessageContaining("is gone");
    assertThatThrownBy(() -> store.folders("")).hasMessageContaining("is gone");
    assertThatThrownBy(() -> store.put("key", bytes("x"))).isInstanceOf(StoreException.class);
  }

  @Test
  void aPayloadThatEndsEarlyLeavesNothing() {
    var truncated =
        new Payload() {
          @Override
          public long size() {
            return 10;
          }

          @Override
          public InputStream open(long offset, long length) {
            return new ByteArrayInputStream(new byte[3]);
          }
        };

    assertThatThrownBy(() -> store.create("key", truncated)).isInstanceOf(StoreException.class);
    assertThat(store.get("key")).isEmpty();
    assertThat(root().resolve(".refcask/tmp")).isEmptyDirectory();
  }

  @Test
  void openingRemovesWhatADeadWriterLeftButNotWhatALiveOneIsWriting() throws IOException {
    Path old = Files.createFile(root().resolve(".refcask/tmp/old"));
    Files.setLastModifiedTime(old, FileTime.fromMillis(0));
    Path recent = Files.createFile(root().resolve(".refcask/tmp/recent"));

    newStore().close();

    assertThat(old).doesNotExist();
    assertThat(recent).exists();
  }

  @Test
  void processesThatShareTheRootLoseNoUpdate() {
    create("counter", "0");

    Stream.generate(() -> Tools.java(Counter.class, root().toString()))
        .limit(3)
        .gather(Gatherers.<ProcessBuilder, Command.Result>mapConcurrent(3, Command::run))
        .forEach(Command.Result::orFail);

    assertThat(text("counter")).isEqualTo(Integer.toString(3 * Counter.INCREMENTS));
  }

  static final class Counter {
    static final int INCREMENTS = 150;

    private Counter() {}

    public static void main(String[] arguments) {
      var store = new DirectoryObjectStore(Path.of(arguments[0]));
      int done = 0;
      while (done < INCREMENTS) {
        var seen = store.get("counter").orElseThrow();
        String next = Integer.toString(Integer.parseInt(new String(seen.bytes(), UTF_8)) + 1);
        if (store.replace("counter", next.getBytes(UTF_8), seen.etag())
            instanceof WriteOutcome.Written) {
          done++;
        }
      }
    }
  }
}
