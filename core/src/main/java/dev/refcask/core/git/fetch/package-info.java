/** Serves clones and fetches, giving only objects that the snapshot's refs reach. */
@NullMarked
package dev.refcask.core.git.fetch;

import org.jspecify.annotations.NullMarked;
