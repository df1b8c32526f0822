/** Turns a GitBackend into a probe, and an admitted one into relays. */
@NullMarked
package dev.refcask.operator.backend;

import org.jspecify.annotations.NullMarked;
