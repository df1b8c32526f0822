/** Starts, wires and stops a relay. */
@NullMarked
package dev.refcask.relay;

import org.jspecify.annotations.NullMarked;
