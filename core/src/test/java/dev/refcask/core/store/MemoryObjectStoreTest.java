package dev.refcask.core.store;

import dev.refcask.testing.MemoryObjectStore;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.EnumSource;

@ParameterizedClass
@EnumSource(MemoryObjectStore.Etags.class)
class MemoryObjectStoreTest extends ObjectStoreContract {
  @Parameter MemoryObjectStore.Etags etags;

  @Override
  ObjectStore newStore() {
    return new MemoryObjectStore(etags);
  }
}
