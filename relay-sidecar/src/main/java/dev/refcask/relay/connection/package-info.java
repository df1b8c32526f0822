/** The life of a connection: when it is idle, and how it ends when the relay drains. */
@NullMarked
package dev.refcask.relay.connection;

import org.jspecify.annotations.NullMarked;
