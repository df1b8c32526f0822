/** Request ids, metrics and traces. */
@NullMarked
package dev.refcask.relay.telemetry;

import org.jspecify.annotations.NullMarked;
