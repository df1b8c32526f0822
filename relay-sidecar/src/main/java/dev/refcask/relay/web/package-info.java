/** A repository's read-only pages. They carry no script, and let none of its content run. */
@NullMarked
package dev.refcask.relay.web;

import org.jspecify.annotations.NullMarked;
