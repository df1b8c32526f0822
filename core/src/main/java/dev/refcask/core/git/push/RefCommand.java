package dev.refcask.core.git.push;

import org.jspecify.annotations.Nullable;

/**
 * A client's request to move one ref.
 *
 * @param oldId null if the ref is not to exist yet
 * @param newId null to delete it
 */
public record RefCommand(String name, @Nullable String oldId, @Nullable String newId) {}
