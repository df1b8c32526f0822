package dev.refcask.core.publish;

/** What a transaction wants. Its answer is released only once it is true. */
public sealed interface Decision<T> {

  record Keep<T>(T answer) implements Decision<T> {}

  record Publish<T>(Draft draft, T answer) implements Decision<T> {}
}
