/** The read and write protocol: observe, decide, upload, compare-and-swap. */
@NullMarked
package dev.refcask.core.publish;

import org.jspecify.annotations.NullMarked;
