package dev.refcask.e2e;

import static java.nio.charset.StandardCharsets.UTF_8;

/** A commit of one file, with its tree and its blob. */
public record TestCommit(GitObject commit, GitObject tree, GitObject blob) {
  public static TestCommit of(String content, String... parents) {
    return of(content.getBytes(UTF_8), parents);
  }

  public static TestCommit of(byte[] content, String... parents) {
    GitObject blob = GitObject.blob(content);
    GitObject tree = GitObject.tree("file", blob);
    return new TestCommit(GitObject.commit(tree, parents), tree, blob);
  }

  public String id() {
    return commit.id();
  }

  public byte[] pack() {
    return GitObject.pack(commit, tree, blob);
  }
}
