/** What every controller shares: callers, bodies in both directions, and errors. */
@NullMarked
package dev.refcask.relay.http;

import org.jspecify.annotations.NullMarked;
