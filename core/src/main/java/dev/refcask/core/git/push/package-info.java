/**
 * Receives pushes, decides them in batches, and reports only what a swap or a fresh read has shown.
 */
@NullMarked
package dev.refcask.core.git.push;

import org.jspecify.annotations.NullMarked;
