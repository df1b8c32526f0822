/** The default-branch API, and its client. */
@NullMarked
package dev.refcask.relay.branch;

import org.jspecify.annotations.NullMarked;
