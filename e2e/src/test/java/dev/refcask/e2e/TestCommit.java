package dev.refcask.e2e;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.refcask.testing.RawObject;
import dev.refcask.testing.RawPack;
import java.util.List;
import org.eclipse.jgit.lib.Constants;

/** A commit of one file, whose parents are given by id, so that git may have made them. */
public record TestCommit(RawObject commit, RawObject tree, RawObject blob) {
  public static TestCommit of(String content, String... parents) {
    return of(content.getBytes(UTF_8), parents);
  }

  public static TestCommit of(byte[] content, String... parents) {
    RawObject blob = new RawObject(Constants.OBJ_BLOB, content);
    RawObject tree = RawObject.tree(RawObject.entry("file", blob));
    return new TestCommit(RawObject.commit(tree, List.of(parents)), tree, blob);
  }

  public String id() {
    return commit.id();
  }

  public byte[] pack() {
    return RawPack.of(commit, tree, blob).bytes();
  }
}
