package dev.refcask.core.store;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.refcask.core.store.StoreException.Kind;
import dev.refcask.testing.S3Server;
import dev.refcask.testing.StoreProxy;
import java.io.IOException;
import org.junit.jupiter.api.Test;

class S3ObjectStoreTest extends ObjectStoreContract {
  private final S3Server server = S3Server.shared();

  @Override
  ObjectStore newStore() {
    return server.newLocation().open();
  }

  @Test
  void aMissingBucketIsNeverAnAbsentKey() {
    try (ObjectStore lost = server.location("no-such-bucket", "p").open()) {
      assertThatThrownBy(() -> lost.get("key")).hasMessageContaining("NoSuchBucket");
      assertThatThrownBy(() -> lost.open("key")).hasMessageContaining("NoSuchBucket");
      assertThatThrownBy(() -> lost.head("key")).hasMessageContaining("NoSuchBucket");
      assertThatThrownBy(() -> lost.folders("repos")).hasMessageContaining("NoSuchBucket");
    }
  }

  @Test
  void wrongCredentialsAreARefusalAndNotAnUnknownOutcome() {
    var wrong = new StoreLocation.Credentials(S3Server.ACCESS_KEY, "wrong", null);
    try (ObjectStore denied = server.newLocation().withCredentials(wrong).open()) {
      assertThatThrownBy(() -> denied.create("key", Payload.of(bytes("x"))))
          .isInstanceOfSatisfying(
              StoreException.class, e -> assertThat(e.kind()).isEqualTo(Kind.MISCONFIGURED))
          .hasMessageContaining("403");
    }
  }

  @Test
  void aHugeObjectIsCopiedInPartsWithoutPassingThroughUs() throws IOException {
    byte[] huge = random((int) S3Multipart.COPY_PART_BYTES + 1);
    StoreLocation.S3 location = server.newLocation();
    try (var proxy = new StoreProxy(server);
        ObjectStore direct = location.open();
        ObjectStore proxied = proxy.inFrontOf(location).open()) {
      direct.create("huge", Payload.of(huge));

      proxied.copy("huge", "copy");

      assertThat(proxy.count("PUT")).isEqualTo(2);
      assertThat(proxy.count("GET")).isZero();
      assertHolds(direct, "copy", huge);
    }
  }
}
