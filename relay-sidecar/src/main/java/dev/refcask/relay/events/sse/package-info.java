/** A repository's changes as server-sent events that resume from a sequence number. */
@NullMarked
package dev.refcask.relay.events.sse;

import org.jspecify.annotations.NullMarked;
