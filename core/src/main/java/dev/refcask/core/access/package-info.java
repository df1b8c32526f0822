/** Who may do what: a repository's settings, and the pure decisions made from them. */
@NullMarked
package dev.refcask.core.access;

import org.jspecify.annotations.NullMarked;
