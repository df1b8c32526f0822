package dev.refcask.testing;

import java.util.Arrays;
import java.util.List;

/** A commit of one file, with its three objects. */
public record RawCommit(RawObject blob, RawObject tree, RawObject commit) {

  public static RawCommit of(String text, RawCommit... parents) {
    RawObject blob = RawObject.blob(text);
    RawObject tree = RawObject.tree(RawObject.entry("file", blob));
    return new RawCommit(
        blob,
        tree,
        RawObject.commit(
            tree, Arrays.stream(parents).map(RawCommit::commit).toArray(RawObject[]::new)));
  }

  public String id() {
    return commit.id();
  }

  public RawPack pack() {
    return RawPack.of(commit, tree, blob);
  }

  public List<String> ids() {
    return List.of(commit.id(), tree.id(), blob.id());
  }
}
