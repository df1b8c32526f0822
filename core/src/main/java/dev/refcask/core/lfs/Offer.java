package dev.refcask.core.lfs;

/** The answer for one object of a batch. */
public sealed interface Offer {
  /** The client may make the transfer that it asked about. */
  record Transfer() implements Offer {}

  /** No upload is needed. */
  record AlreadyStored() implements Offer {}

  /** There is nothing to download. */
  record Absent() implements Offer {}

  /** The stored object of this digest has another size. */
  record WrongSize(long storedSize) implements Offer {}

  record OverLimit(String reason) implements Offer {}
}
