/** What is stored: keys, the pointer, manifests and refs, as immutable values. */
@NullMarked
package dev.refcask.core.manifest;

import org.jspecify.annotations.NullMarked;
