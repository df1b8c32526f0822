/** The one seam to storage, and its implementations. */
@NullMarked
package dev.refcask.core.store;

import org.jspecify.annotations.NullMarked;
