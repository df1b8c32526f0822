package dev.refcask.core.access;

import dev.refcask.core.manifest.Digest;

/** Who is asking, as far as that can be known without the repository's settings. */
public sealed interface Caller {

  record Anonymous() implements Caller {}

  record TokenBearer(Digest hash) implements Caller {
    public static TokenBearer of(String secret) {
      return new TokenBearer(Token.hash(secret));
    }
  }
}
