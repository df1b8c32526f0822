/** Reads what a snapshot's refs reach for people to look at, in pieces of bounded size. */
@NullMarked
package dev.refcask.core.git.browse;

import org.jspecify.annotations.NullMarked;
